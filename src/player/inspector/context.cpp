#include "player/inspector/context.hpp"

#include <imgui.h>

#include <algorithm>
#include <array>

namespace belay::detail::inspector {

void Context::select(Entity entity) {
  selection = entity;
  selected_number = world.number(entity);
  reveal_selection = true;
  failure.clear();
}

void Context::link(EntityId id) {
  if (!id) return dim_text("none");
  const Entity entity = world.entity(id);
  if (!entity) return warning_text("dead entity");
  if (ImGui::TextLink(entity_label(world, entity, 2).c_str())) select(entity);
}

void text(std::string_view words) {
  if (words.empty()) return ImGui::TextUnformatted("");
  ImGui::TextUnformatted(&words.front(), &words.back() + 1);
}

void dim_text(std::string_view words) {
  ImGui::PushStyleColor(ImGuiCol_Text, ImGui::GetColorU32(ImGuiCol_TextDisabled));
  text(words);
  ImGui::PopStyleColor();
}

void wrapped_text(std::string_view words) {
  ImGui::PushTextWrapPos();
  text(words);
  ImGui::PopTextWrapPos();
}

void warning_text(std::string_view words) {
  ImGui::PushStyleColor(ImGuiCol_Text, IM_COL32(255, 140, 120, 255));
  wrapped_text(words);
  ImGui::PopStyleColor();
}

std::string entity_label(const World& world, Entity entity, std::size_t most) {
  // The game's own components say more about what an entity is, so they come first.
  constexpr std::array<std::string_view, 7> standard{"Camera", "Lifetime",  "Shape",   "Sprite",
                                                     "Text",   "Transform", "Velocity"};
  std::vector<std::string> names = world.components(entity);
  std::ranges::stable_partition(names,
                                [&](const std::string& name) { return std::ranges::count(standard, name) == 0; });
  names.resize(std::min(names.size(), most));
  std::string label = "#" + std::to_string(world.number(entity));
  for (const std::string& name : names) label += ' ' + name;
  return label;
}

std::string bytes_text(std::size_t bytes) {
  constexpr std::size_t kib = 1024;
  if (bytes < 10 * kib) return std::to_string(bytes) + " bytes";
  return bytes < 10 * kib * kib ? std::to_string(bytes / kib) + " KiB" : std::to_string(bytes / kib / kib) + " MiB";
}

}  // namespace belay::detail::inspector
