// Writes the complete C++ blocks of all pages as one source file, each in a namespace of its own.
#include <algorithm>
#include <fstream>
#include <sstream>

#include "pages.hpp"

int main(int /*count*/, char** arguments) {
  std::ostringstream includes;
  std::ostringstream blocks;
  std::ostringstream list;
  int count = 0;
  for (const belay::test::Page& page : belay::test::read_pages()) {
    for (const belay::test::Block& block : page.blocks) {
      if (block.language != "cpp" || !block.from.empty()) continue;
      const auto starts_main = [](const std::string& line) { return line.starts_with("int main()"); };
      const bool is_program = std::ranges::any_of(block.code, starts_main);
      blocks << "namespace block_" << ++count << " {\n" << (is_program ? "" : "int main() {\n");
      blocks << "#line " << block.line << " " << page.path << "\n";
      bool in_main = false;
      for (const std::string& line : block.code) {
        in_main = in_main || starts_main(line);
        // Only the real main may leave this out.
        if (in_main && line.starts_with('}')) blocks << "return 0;";
        in_main = in_main && !line.starts_with('}');
        if (line.starts_with("#include")) includes << line << "\n";
        blocks << (line.starts_with("#include") ? "" : line) << "\n";
      }
      blocks << (is_program ? "}\n" : "return 0; } }\n");
      list << "{R\"(" << page.place(block) << ")\", block_" << count << "::main},\n";
    }
  }
  std::ofstream file(arguments[1]);
  file << "#include <belay/belay.hpp>\n#include <iostream>\n#include \"docs/pages.hpp\"\n"
       << includes.str() << "#undef NDEBUG\n#include <cassert>\n"
       << blocks.str() << "std::vector<belay::test::CompiledBlock> belay::test::compiled_blocks() { return {\n"
       << list.str() << "}; }\n";
  return file.flush() ? 0 : 1;
}
