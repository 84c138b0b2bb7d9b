#include <algorithm>
#include <cmath>
#include <limits>

#include "player/inspector/panels.hpp"

namespace belay::detail::inspector {
namespace {

constexpr Tick span = 300;
constexpr double absent = std::numeric_limits<double>::quiet_NaN();

std::string title(const FieldPath& field) {
  std::string words = field.component;
  for (const Value& key : field.keys) {
    words += key.kind() == Value::Kind::string ? "." + key.as_string() : "[" + key.to_string() + "]";
  }
  return words;
}

}  // namespace

void Plot::toggle(const FieldPath& field) {
  field_ = field_ == field ? std::nullopt : std::optional(field);
  samples_.clear();
}

double Plot::sample(const World& world) const {
  if (!world.has(field_->entity, field_->component)) return absent;
  const Value fields = world.read(field_->entity, field_->component);
  const Value* value = &fields;
  for (const Value& key : field_->keys) value = &(*value)[key];
  return is_number(*value) ? value->as_number() : absent;
}

void Plot::gather(Context& context) {
  const World& world = context.world;
  Timeline* timeline = context.options.timeline;
  const Tick now = world.tick();
  if (std::exchange(revision_, context.revision()) != context.revision()) samples_.clear();
  samples_.erase(samples_.begin(), samples_.lower_bound(now - span));
  // A running game is sampled as it is drawn. The past is visited once, and again while nothing else is going on.
  const bool fill = timeline != nullptr && (samples_.empty() || context.paused) && !ImGui::IsAnyItemActive();
  samples_[now] = sample(world);
  if (!fill) return;
  context.look_around([&] {
    for (Tick tick = std::max(timeline->first(), now - span); tick < now; ++tick) {
      if (samples_.contains(tick)) continue;
      timeline->seek(tick);
      samples_[tick] = sample(world);
    }
  });
}

void Plot::draw(Context& context) {
  if (field_ && field_->entity != context.selection) field_.reset();
  if (!field_) return;
  try {
    gather(context);
  } catch (const Error&) {
    return field_.reset();  // a reload has taken the component away
  }
  const Tick now = context.world.tick();
  const auto end = samples_.upper_bound(now);
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  for (auto it = samples_.begin(); it != end; ++it) {
    if (!std::isfinite(it->second)) continue;
    low = std::min(low, it->second);
    high = std::max(high, it->second);
  }
  text(title(*field_));
  ImGui::SameLine();
  if (low <= high) {
    ImGui::TextDisabled("%.6g to %.6g", low, high);
  } else {
    dim_text("has no value in these ticks");
  }

  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const ImVec2 size{std::max(ImGui::GetContentRegionAvail().x, 1.0F), ImGui::GetFontSize() * 3.5F};
  ImGui::Dummy(size);
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(corner, ImGui::GetItemRectMax(), ImGui::GetColorU32(ImGuiCol_FrameBg));
  const auto stroke = [&] { list.PathStroke(ImGui::GetColorU32(ImGuiCol_PlotLines), 1.5F); };
  for (auto it = samples_.begin(); it != end; ++it) {
    const auto [tick, value] = *it;
    const double height = high > low ? (value - low) / (high - low) : 0.5;
    if (!std::isfinite(value) || !std::isfinite(height)) {
      stroke();
      continue;
    }
    list.PathLineTo({corner.x + size.x * static_cast<float>(tick - now + span) / span,
                     corner.y + size.y * static_cast<float>(0.9 - 0.8 * height)});
  }
  stroke();
}

}  // namespace belay::detail::inspector
