#pragma once

#include <belay/inspector.hpp>

#include <gtest/gtest.h>
#include <imgui.h>

#include <map>
#include <string>
#include <vector>

namespace belay::test {

/// A host with an ImGui of its own and no renderer. It reads the words back from the glyphs that were drawn, and
/// clicks on them, as a user would.
class Screen {
 public:
  explicit Screen(Inspector& inspector) : inspector_(inspector), context_(ImGui::CreateContext()) {
    ImGuiIO& io = ImGui::GetIO();
    io.IniFilename = nullptr;
    io.DisplaySize = {600, 1600};
    io.BackendFlags |= ImGuiBackendFlags_RendererHasTextures;
    io.ConfigDragClickToInputText = true;
    io.Fonts->AddFontDefaultBitmap();
  }
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen() { ImGui::DestroyContext(context_); }

  /// All the text in view, without spaces.
  std::string text() {
    settle();
    return letters_;
  }

  testing::AssertionResult shows(std::string words) {
    std::erase(words, ' ');
    if (text().find(words) != std::string::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "expected \"" << words << "\" in:\n" << letters_;
  }

  /// Clicks the last letter of the first place that shows the words, or `right` of it.
  void click(std::string words, float right = 0) {
    ASSERT_TRUE(shows(words));
    std::erase(words, ' ');
    const ImVec2 place = places_.at(letters_.find(words) + words.size() - 1);
    ImGui::GetIO().AddMousePosEvent(place.x + right, place.y);
    for (const bool down : {true, false}) {
      settle();
      ImGui::GetIO().AddMouseButtonEvent(ImGuiMouseButton_Left, down);
    }
    settle();
  }

  /// Replaces the text of the active field, and presses Enter.
  void enter(const char* words) {
    ImGui::GetIO().AddKeyEvent(ImGuiMod_Ctrl, true);
    press(ImGuiKey_A);
    ImGui::GetIO().AddKeyEvent(ImGuiMod_Ctrl, false);
    settle();
    ImGui::GetIO().AddInputCharactersUTF8(words);
    settle();
    press(ImGuiKey_Enter);
  }

 private:
  void press(ImGuiKey key) {
    for (const bool down : {true, false}) {
      ImGui::GetIO().AddKeyEvent(key, down);
      settle();
    }
  }

  void settle() {
    for (int frame = 0; frame < 3; ++frame) {
      ImGui::NewFrame();
      ImGui::SetNextWindowPos({0, 0});
      ImGui::SetNextWindowSize(ImGui::GetIO().DisplaySize);
      ImGui::Begin("host", nullptr, ImGuiWindowFlags_NoTitleBar);
      inspector_.draw();
      const ImFontBaked& font = *ImGui::GetFontBaked();
      ImGui::End();
      ImGui::Render();
      read(font);
    }
  }

  void read(const ImFontBaked& font) {
    std::map<std::pair<float, float>, char> glyphs;
    for (const ImFontGlyph& glyph : font.Glyphs) {
      if (glyph.Visible != 0) glyphs[{glyph.U0, glyph.V0}] = static_cast<char>(glyph.Codepoint);
    }
    letters_.clear();
    places_.clear();
    for (const ImDrawList* list : ImGui::GetDrawData()->CmdLists) {
      for (const ImDrawVert& vertex : list->VtxBuffer) {
        const auto glyph = glyphs.find({vertex.uv.x, vertex.uv.y});
        if (glyph == glyphs.end()) continue;
        letters_ += glyph->second;
        places_.emplace_back(vertex.pos.x + 1, vertex.pos.y + 1);
      }
    }
  }

  Inspector& inspector_;
  ImGuiContext* context_;
  std::string letters_;
  std::vector<ImVec2> places_;
};

}  // namespace belay::test
