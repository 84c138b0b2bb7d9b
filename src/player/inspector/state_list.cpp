#include <algorithm>
#include <cstdlib>

#include "player/inspector/panels.hpp"

namespace belay::detail::inspector {
namespace {

constexpr std::size_t max_changes = 100'000;
constexpr std::size_t max_shown_bytes = 200;
constexpr double refresh_seconds = 0.5;

// Puts what belongs to no entity first, and keeps each entity's values together.
void group_by_entity(std::vector<StateValue>& rows) {
  std::ranges::stable_sort(rows, {}, [](const StateValue& row) {
    constexpr std::string_view prefix = "entity #";
    return row.path.starts_with(prefix) ? std::strtoull(row.path.c_str() + prefix.size(), nullptr, 10) : 0;
  });
}

}  // namespace

void StateList::draw_rows() {
  draw_search(search_);
  std::vector<const StateValue*> shown;
  for (const StateValue& row : rows_) {
    if (search_.PassFilter(row.path.c_str())) shown.push_back(&row);
  }
  if (ImGui::BeginChild("rows", {}, ImGuiChildFlags_None, ImGuiWindowFlags_HorizontalScrollbar)) {
    ImGuiListClipper clipper;
    for (clipper.Begin(static_cast<int>(shown.size())); clipper.Step();) {
      for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i) {
        const StateValue& row = *shown[static_cast<std::size_t>(i)];
        dim_text(row.path);
        text("  " + row.text.substr(0, max_shown_bytes));
      }
    }
  }
  ImGui::EndChild();
}

void StateList::draw_state(Context& context) {
  const std::tuple wanted(Tick{0}, context.world.tick(), context.revision());
  const bool due = !listed_ || context.paused || ImGui::GetTime() - listed_at_ > refresh_seconds;
  if (due && (listed_ != wanted || context.options.timeline == nullptr)) {
    listed_ = wanted;
    listed_at_ = ImGui::GetTime();
    rows_.clear();
    context.attempt([&] { rows_ = list_state(context.world); });
    group_by_entity(rows_);
  }
  draw_rows();
}

void StateList::draw_changes(Context& context) {
  Timeline& timeline = *context.options.timeline;
  const Tick now = context.world.tick();
  if (bool fixed = since_.has_value(); ImGui::Checkbox("Since a fixed tick", &fixed)) {
    since_ = fixed ? std::optional(now) : std::nullopt;
  }
  if (since_) {
    ImGui::SameLine();
    ImGui::SetNextItemWidth(-1);
    ImGui::InputScalar("##since", ImGuiDataType_S64, &*since_);
  }
  if (!context.paused) return dim_text("Pause to compare two ticks.");

  const Tick then = std::clamp(since_.value_or(now - 1), timeline.first(), timeline.last());
  if (const std::tuple wanted(then, now, context.revision()); listed_ != wanted) {
    listed_ = wanted;
    rows_.clear();
    context.look_around([&] {
      const std::vector<StateValue> present = list_state(context.world);
      timeline.seek(then);
      for (Difference& change : diff(list_state(context.world), present, max_changes)) {
        rows_.push_back({std::move(change.path), change.left.substr(0, max_shown_bytes / 2) + " -> " + change.right});
      }
    });
    group_by_entity(rows_);
  }
  text(std::to_string(rows_.size()) + " changed from tick " + std::to_string(then) + " to " + std::to_string(now));
  draw_rows();
}

}  // namespace belay::detail::inspector
