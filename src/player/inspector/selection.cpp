#include <belay/components.hpp>

#include <algorithm>
#include <cmath>

#include "player/inspector/panels.hpp"

namespace belay::detail::inspector {
namespace {

constexpr std::size_t max_entries = 500;
constexpr std::size_t max_edited_bytes = 1000;

std::optional<ImVec4> as_color(const std::string& words) {
  if (!words.starts_with('#')) return std::nullopt;
  try {
    const auto [red, green, blue, alpha] = Color(words).rgba();
    return ImColor(red, green, blue, alpha).Value;
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::optional<Value> edit_string(const Value& value) {
  const std::string& words = value.as_string();
  const auto is_control = [](unsigned char c) { return c < ' ' && c != '\n'; };
  if (words.size() >= max_edited_bytes || std::ranges::any_of(words, is_control)) {
    text(value.to_string().substr(0, max_edited_bytes));
    return std::nullopt;
  }
  if (const auto color = as_color(words)) {
    ImGui::ColorButton("##color", *color, ImGuiColorEditFlags_NoTooltip | ImGuiColorEditFlags_NoDragDrop);
    ImGui::SameLine();
    ImGui::SetNextItemWidth(-1);
  }
  std::array<char, max_edited_bytes> buffer{};
  words.copy(buffer.data(), words.size());
  if (!ImGui::InputText("##value", buffer.data(), buffer.size(), ImGuiInputTextFlags_EnterReturnsTrue))
    return std::nullopt;
  return buffer.data();
}

void write(Context& context, const FieldPath& field, const Value& value) {
  context.failure.clear();
  context.world.write_at(field.entity, field.component, field.keys, value);
  if (context.options.timeline != nullptr) context.options.timeline->record_edit();
  if (context.options.on_edit) context.options.on_edit();
}

/// Draws one component's fields as the rows of a table.
class Fields {
 public:
  Fields(Context& context, Plot& plot, FieldPath component)
      : context_(context), plot_(plot), path_(std::move(component)) {}

  void draw_entries(const Value& table) {
    const auto entries = table.entries();
    for (const auto& [key, value] : entries.first(std::min(entries.size(), max_entries))) {
      ImGui::PushID(key.to_string().c_str());
      path_.keys.push_back(key);
      draw_entry(key, value);
      path_.keys.pop_back();
      ImGui::PopID();
    }
    if (entries.size() > max_entries) {
      ImGui::TableNextRow();
      ImGui::TableNextColumn();
      dim_text(std::to_string(entries.size() - max_entries) + " more");
    }
  }

 private:
  void draw_entry(const Value& key, const Value& value) {
    const std::string name = key.kind() == Value::Kind::string ? key.as_string() : "[" + key.to_string() + "]";
    ImGui::TableNextRow();
    ImGui::TableNextColumn();
    ImGui::AlignTextToFramePadding();
    if (value.kind() == Value::Kind::table) return draw_table(name, value);
    text(name);
    ImGui::TableNextColumn();
    ImGui::SetNextItemWidth(-1);
    if (const std::optional<Value> changed = draw_value(value); changed && *changed != value) {
      context_.attempt([&] { write(context_, path_, *changed); });
    }
    ImGui::TableNextColumn();
    if (is_number(value) && ImGui::SmallButton("plot")) plot_.toggle(path_);
  }

  void draw_table(const std::string& name, const Value& table) {
    const bool open = ImGui::TreeNodeEx("##table", ImGuiTreeNodeFlags_None, "%s", name.c_str());
    ImGui::TableNextColumn();
    dim_text(std::to_string(table.entries().size()) + (table.entries().size() == 1 ? " entry" : " entries"));
    if (!open) return;
    draw_entries(table);
    ImGui::TreePop();
  }

  std::optional<Value> draw_value(const Value& value) {
    if (value.kind() == Value::Kind::entity) {
      context_.link(value.as_entity());
      return std::nullopt;
    }
    ImGui::BeginDisabled(!context_.options.editable);
    std::optional<Value> changed = draw_editor(value);
    if (ImGui::IsItemActivated()) context_.set_paused(true);
    ImGui::EndDisabled();
    return changed;
  }

  static std::optional<Value> draw_editor(const Value& value) {
    if (value.kind() == Value::Kind::string) return edit_string(value);
    if (value.kind() == Value::Kind::boolean) {
      if (bool on = value.as_bool(); ImGui::Checkbox("##value", &on)) return on;
    } else if (value.kind() == Value::Kind::integer) {
      if (auto whole = value.as_integer(); ImGui::DragScalar("##value", ImGuiDataType_S64, &whole, 0.2F)) return whole;
    } else if (value.kind() == Value::Kind::number) {
      double number = value.as_number();
      const float speed = std::abs(number) < 10 ? 0.02F : 1;
      if (ImGui::DragScalar("##value", ImGuiDataType_Double, &number, speed, nullptr, nullptr, "%.9g")) return number;
    } else {
      dim_text(value.to_string());
    }
    return std::nullopt;
  }

  Context& context_;
  Plot& plot_;
  FieldPath path_;
};

void draw_component(Context& context, Plot& plot, Entity entity, const std::string& name) {
  if (!ImGui::CollapsingHeader(name.c_str(), ImGuiTreeNodeFlags_DefaultOpen)) return;
  Value fields;
  try {
    fields = context.world.read(entity, name);
  } catch (const Error& error) {
    return warning_text(error.what());
  }
  if (!ImGui::BeginTable((name + " fields").c_str(), 3)) return;
  ImGui::TableSetupColumn("name", ImGuiTableColumnFlags_WidthStretch, 2);
  ImGui::TableSetupColumn("value", ImGuiTableColumnFlags_WidthStretch, 3);
  ImGui::TableSetupColumn("plot", ImGuiTableColumnFlags_WidthFixed,
                          ImGui::CalcTextSize("plot").x + 2 * ImGui::GetStyle().FramePadding.x);
  Fields(context, plot, {entity, name, {}}).draw_entries(fields);
  ImGui::EndTable();
}

}  // namespace

void draw_selection(Context& context, Plot& plot) {
  const World& world = context.world;
  const Entity entity = context.selection;
  if (!entity) return dim_text("Click an entity, here or in the scene.");
  const std::string name =
      context.selected_number != 0 ? "Entity #" + std::to_string(context.selected_number) : "The entity";
  if (!world.contains(entity)) return warning_text(name + " no longer exists.");

  text(name + " in space " + world.space(entity));
  if (const Entity parent = world.parent(entity)) {
    dim_text("child of");
    ImGui::SameLine();
    context.link(parent.id());
  }
  // So that what is being typed for one entity never reaches another.
  ImGui::PushID(name.c_str());
  for (const std::string& component : world.components(entity)) draw_component(context, plot, entity, component);
  ImGui::PopID();
}

}  // namespace belay::detail::inspector
