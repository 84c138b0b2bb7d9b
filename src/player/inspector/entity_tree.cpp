#include <algorithm>

#include "player/inspector/panels.hpp"

namespace belay::detail::inspector {
namespace {

constexpr std::size_t deepest_indent = 12;

template <class Key>
void set_closed(std::set<Key>& closed, const Key& key, bool is_closed) {
  if (is_closed) {
    closed.insert(key);
  } else {
    closed.erase(key);
  }
}

}  // namespace

void EntityTree::list_space(World& world, const std::string& space) {
  rows_.push_back({{}, 0, true, space});
  const bool searching = search_.IsActive();
  if (closed_spaces_.contains(space) && !searching) return;

  std::vector<Row> stack;
  world.each_in<>(space, [&](Entity entity) {
    if (searching ? search_.PassFilter(entity_label(world, entity).c_str()) : !world.parent(entity)) {
      stack.push_back({entity, 1});
    }
  });
  std::ranges::sort(stack, std::greater(), [&](const Row& row) { return world.number(row.entity); });
  while (!stack.empty()) {
    Row& row = rows_.emplace_back(std::move(stack.back()));
    stack.pop_back();
    if (searching) continue;
    const std::vector<Entity> children = world.children(row.entity);
    row.has_children = !children.empty();
    if (closed_.contains(row.entity)) continue;
    for (auto child = children.rbegin(); child != children.rend(); ++child) stack.push_back({*child, row.depth + 1});
  }
}

void EntityTree::draw_row(Context& context, const Row& row) {
  const World& world = context.world;
  ImGuiTreeNodeFlags flags = ImGuiTreeNodeFlags_NoTreePushOnOpen | ImGuiTreeNodeFlags_SpanFullWidth;
  if (!row.entity) {
    ImGui::SetNextItemOpen(!closed_spaces_.contains(row.space));
    const bool open = ImGui::TreeNodeEx(row.space.c_str(), flags, "space %s%s", row.space.c_str(),
                                        world.paused(row.space) ? " (paused)" : "");
    return set_closed(closed_spaces_, row.space, !open);
  }
  flags |= row.has_children ? ImGuiTreeNodeFlags_OpenOnArrow : ImGuiTreeNodeFlags_Leaf;
  if (row.entity == context.selection) flags |= ImGuiTreeNodeFlags_Selected;
  const float indent = static_cast<float>(std::min(row.depth, deepest_indent)) * ImGui::GetStyle().IndentSpacing;
  ImGui::Indent(indent);
  ImGui::SetNextItemOpen(!closed_.contains(row.entity));
  const bool open = ImGui::TreeNodeEx(("#" + std::to_string(world.number(row.entity))).c_str(), flags, "%s",
                                      entity_label(world, row.entity).c_str());
  if (row.has_children) set_closed(closed_, row.entity, !open);
  if (ImGui::IsItemClicked() && !ImGui::IsItemToggledOpen()) {
    context.select(row.entity);
    context.reveal_selection = false;
  }
  ImGui::Unindent(indent);
}

void EntityTree::draw(Context& context, float height) {
  World& world = context.world;
  draw_search(search_);
  const bool reveal = std::exchange(context.reveal_selection, false) && world.contains(context.selection);
  if (reveal) {
    closed_spaces_.erase(world.space(context.selection));
    for (Entity above = world.parent(context.selection); above; above = world.parent(above)) closed_.erase(above);
  }
  rows_.clear();
  for (const std::string& space : world.spaces()) list_space(world, space);

  if (ImGui::BeginChild("tree", {0, height}, ImGuiChildFlags_Borders | ImGuiChildFlags_ResizeY)) {
    const float row_height = ImGui::GetTextLineHeightWithSpacing();
    const auto selected = std::ranges::find(rows_, context.selection, &Row::entity);
    if (reveal && selected != rows_.end()) {
      ImGui::SetScrollFromPosY(ImGui::GetCursorStartPos().y +
                               static_cast<float>(selected - rows_.begin()) * row_height);
    }
    ImGuiListClipper clipper;
    for (clipper.Begin(static_cast<int>(rows_.size()), row_height); clipper.Step();) {
      for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i)
        draw_row(context, rows_[static_cast<std::size_t>(i)]);
    }
  }
  ImGui::EndChild();
}

}  // namespace belay::detail::inspector
