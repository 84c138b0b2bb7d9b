// What the compiler makes of a small host, and how long it takes.
#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <stdexcept>

#include "base/files.hpp"
#include "bench.hpp"
#include "support/folder.hpp"

namespace belay::bench {
namespace {

#ifdef __clang__
constexpr const char* list_vector_loops = "-Rpass=loop-vectorize";
#else
constexpr const char* list_vector_loops = "-fopt-info-vec-optimized";
#endif

struct Compilation {
  double seconds;
  std::string messages;
};

Compilation compile(const std::string& host) {
  const test::TemporaryFolder folder;
  const std::string root = BELAY_SOURCE_DIR;
  std::vector<std::string> words{BELAY_COMPILER,
                                 "-std=c++20",
                                 "-O3",
                                 "-DNDEBUG",
                                 list_vector_loops,
                                 "-I" + root + "/include",
                                 "-isystem",
                                 BELAY_ENTT_INCLUDE,
                                 "-c",
                                 root + "/bench/hosts/" + host,
                                 "-o",
                                 folder.path("host.o")};
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const std::string log = folder.path("log");
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
  pid_t child = 0;
  int status = posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  rusage usage{};
  if (status != 0 || wait4(child, &status, 0, &usage) < 0 || status != 0) {
    throw std::runtime_error("cannot compile bench/hosts/" + host + " with " + words[0]);
  }
  const auto seconds = [](timeval time) { return static_cast<double>(time.tv_sec * 1'000'000 + time.tv_usec) * 1e-6; };
  return {seconds(usage.ru_utime) + seconds(usage.ru_stime), detail::read_file(log, 1U << 20U)};
}

const Group compiling("compile", [] {
  std::vector<double> ours;
  std::vector<double> theirs;
  bool vectorised = true;
  for (int round = 0; round < 3; ++round) {
    const Compilation host = compile("belay.cpp");
    vectorised = vectorised && host.messages.find("world_templates.hpp") != std::string::npos;
    ours.push_back(host.seconds);
    theirs.push_back(compile("entt.cpp").seconds);
  }
  report_times("compiling a small host", quantile(ours, 0.5), "the same on EnTT", quantile(theirs, 0.5));
  report("its queries that the compiler did not vectorise", vectorised ? 0 : 1, "of 1", 0);
});

}  // namespace
}  // namespace belay::bench
