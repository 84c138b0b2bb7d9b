// The tabs that only list things: assets, tasks and timers, and costs.
#include <belay/components.hpp>
#include <belay/scripts.hpp>

#include <chrono>

#include "player/inspector/panels.hpp"

namespace belay::detail::inspector {
namespace {

// Calls `draw(item)` for the items in view, which are all equally high.
template <class T, class F>
void draw_list(const char* name, const std::vector<T>& items, F draw) {
  ImGui::PushID(name);
  ImGuiListClipper clipper;
  for (clipper.Begin(static_cast<int>(items.size())); clipper.Step();) {
    for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i) {
      ImGui::PushID(i);
      draw(items[static_cast<std::size_t>(i)]);
      ImGui::PopID();
    }
  }
  ImGui::PopID();
}

void draw_wait(Context& context, const std::string& what, Tick remaining, EntityId entity, std::string_view nobody) {
  text(what);
  dim_text("  in " + std::to_string(remaining) + (remaining == 1 ? " tick," : " ticks,"));
  ImGui::SameLine();
  if (!entity) return dim_text(nobody);
  context.link(entity);
}

void draw_figure(std::string_view name, std::string_view figure) {
  const float column = ImGui::GetContentRegionAvail().x * 0.65F;
  text(name);
  ImGui::SameLine(column);
  text(figure);
}

std::string time_text(double seconds) {
  const auto tenths = static_cast<std::int64_t>(seconds * 1e7);
  return std::to_string(tenths / 10) + "." + std::to_string(tenths % 10) + " µs";
}

}  // namespace

void draw_assets(Context& context) {
  World& world = context.world;
  const std::vector<AssetInfo> assets = world.assets().list();
  if (assets.empty()) return dim_text("No asset is held.");
  dim_text("Snapshots count as holders too.");
  for (const AssetInfo& asset : assets) {
    const bool open = ImGui::TreeNodeEx(asset.name.c_str(), ImGuiTreeNodeFlags_None, "%s: %zu holder%s",
                                        asset.name.c_str(), asset.holders, asset.holders == 1 ? "" : "s");
    if (!asset.error.empty()) warning_text(asset.error);
    if (!open) continue;
    std::vector<EntityId> sprites;
    world.each<const Sprite>([&](Entity entity, const Sprite& sprite) {
      if (sprite.image.file() == asset.name) sprites.push_back(entity.id());
    });
    if (sprites.empty()) dim_text("No sprite shows it now.");
    draw_list("sprites", sprites, [&](EntityId id) { context.link(id); });
    ImGui::TreePop();
  }
}

void draw_waits(Context& context) {
  if (context.options.scripts != nullptr) {
    const std::vector<Task> tasks = context.options.scripts->tasks();
    ImGui::SeparatorText(("Tasks: " + std::to_string(tasks.size())).c_str());
    draw_list("tasks", tasks, [&](const Task& task) {
      const std::string run = task.component.empty() ? "" : ", in " + task.component + ":run";
      draw_wait(context, task.where + run, task.remaining, task.owner, "no owner");
    });
  }
  const std::vector<Timer> timers = context.world.timers();
  ImGui::SeparatorText(("Timers: " + std::to_string(timers.size())).c_str());
  draw_list("timers", timers, [&](const Timer& timer) {
    std::string event = Value(timer.name).to_string();
    for (const Value& argument : timer.arguments) event += ", " + argument.to_string();
    draw_wait(context, event, timer.remaining, timer.target, "for all");
  });
}

void Costs::add(std::string_view work, double seconds) {
  if (work == "snapshot" || work == "restore" || work == "checksum") return;
  if (std::exchange(last_tick_, world_.tick()) != world_.tick()) ++ticks_;
  const auto sum = sums_.find(work);
  (sum != sums_.end() ? sum->second : sums_[std::string(work)]) += seconds;
}

void Costs::refresh(Context& context) {
  refreshed_at_ = ImGui::GetTime();
  if (ticks_ > 0) {
    per_tick_.clear();
    for (const auto& [work, seconds] : sums_) per_tick_[work] = seconds / ticks_;
  }
  sums_.clear();
  ticks_ = 0;
  last_tick_ = -1;
  context.attempt([&] {
    // The first one allocates, which a game's own would not.
    if (snapshot_.empty()) world_.snapshot(snapshot_);
    const auto start = std::chrono::steady_clock::now();
    world_.snapshot(snapshot_);
    snapshot_seconds_ = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  });
}

void Costs::draw(Context& context) {
  const bool opened = !subscription_;
  if (opened) subscription_ = world_.on_profile([this](std::string_view work, double seconds) { add(work, seconds); });
  if (opened || ImGui::GetTime() - refreshed_at_ > 0.5) refresh(context);

  ImGui::SeparatorText("Time");
  double total = 0;
  for (const auto& part : per_tick_) total += part.second;
  draw_figure("A tick", per_tick_.empty() ? "none has run" : time_text(total));
  for (const auto& [work, seconds] : per_tick_) draw_figure("  " + work, time_text(seconds));
  draw_figure("A snapshot", time_text(snapshot_seconds_));

  ImGui::SeparatorText("Memory");
  draw_figure("Entities", std::to_string(world_.size()));
  draw_figure("A snapshot", bytes_text(snapshot_.size()));
  if (const Scripts* scripts = context.options.scripts) draw_figure("The Lua heap", bytes_text(scripts->heap_size()));
  if (const Timeline* timeline = context.options.timeline) draw_figure("The timeline", bytes_text(timeline->memory()));
}

void Costs::stop() {
  if (!subscription_) return;
  world_.cancel(*std::exchange(subscription_, std::nullopt));
  snapshot_ = {};
}

}  // namespace belay::detail::inspector
