#pragma once

#include <belay/assets.hpp>
#include <belay/world.hpp>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// The standard components. Units are pixels (y down), radians and seconds.
namespace belay {

/// A field that scripts and files write as "#rrggbb" or "#rrggbbaa". The default is white.
class Color {
 public:
  Color() = default;
  /// Throws Error for any other form.
  explicit Color(std::string_view text);

  std::string_view text() const { return text_.data(); }
  /// Red, green, blue and alpha.
  std::array<std::uint8_t, 4> rgba() const { return rgba_; }

 private:
  std::array<char, 10> text_{"#ffffff"};
  std::array<std::uint8_t, 4> rgba_{255, 255, 255, 255};
};

template <>
struct detail::TextField<Color> {
  static std::string_view text(const Color& color) { return color.text(); }
  static Color parse(std::string_view text, World& /*world*/) { return Color(text); }
};

/// Relative to the parent.
struct Transform {
  double x = 0, y = 0, rotation = 0, scale = 1;
};

/// Each step adds velocity times dt to the transform.
struct Velocity {
  double x = 0, y = 0;
};

/// Loses dt after movement, and at 0 or less the entity is destroyed. A spawn with 0 or less gives an empty handle.
struct Lifetime {
  double remaining = 1;
};

/// The player loads these from PNG files. Without a window they have no loader, and no file is read.
struct Image {
  int width = 0, height = 0;
  /// Red, green, blue and straight alpha, in rows from the top.
  std::vector<std::uint8_t> pixels{};
};

/// Centred on its entity, like a Shape. Both, and Text, are drawn by layer and then by spawn number.
struct Sprite {
  /// A part of the image. All 0 is the whole of it.
  struct Frame {
    double x = 0, y = 0, width = 0, height = 0;
  };

  Asset<Image> image{};
  Frame frame{};
  Color color{};
  double layer = 0;
  bool visible = true;
  /// True ignores the camera.
  bool screen = false;
};

struct Shape {
  enum class Kind : std::uint8_t { circle, rectangle };

  Kind kind = Kind::circle;
  double radius = 8, width = 16, height = 16;
  Color color{};
  double layer = 0;
  bool visible = true;
  bool screen = false;
};

/// The top of its first line lies at its entity.
struct Text {
  /// Which point of each line lies at the entity.
  enum class Align : std::uint8_t { left, center, right };

  std::string text{};
  double size = 16;
  Align align = Align::left;
  Color color{};
  double layer = 0;
  bool visible = true;
  bool screen = false;
};

/// Looks at its entity.
struct Camera {
  double zoom = 1;
};

/// Describes the standard components, and adds the systems that move and expire them.
void add_standard_components(World& world);

/// The entity's transform combined with those of its ancestors. An entity without one adds nothing.
Transform world_transform(const World& world, Handle entity);

}  // namespace belay
