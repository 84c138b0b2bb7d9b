// Paints the images and synthesises the sounds of the game Comets.
#include <belay/random.hpp>

#include <SDL3/SDL.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <functional>
#include <numbers>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

constexpr double tau = 2 * std::numbers::pi;

struct Paint {
  double red = 1, green = 1, blue = 1, alpha = 1;
};

double unit(double value) { return std::clamp(value, 0.0, 1.0); }
double bell(double value) { return std::exp(-value * value); }
Paint grey(double level, double alpha) { return {level, level, level, alpha}; }

// Smooth noise from 0 to 1, with features about 1 apart and finer ones on top.
double noise(double x, double y, int octaves) {
  const auto corner = [](double column, double row) {
    return belay::Random(static_cast<std::uint64_t>((column + 1000) * 4099 + row + 1000)).number();
  };
  const auto ease = [](double t) { return t * t * (3 - 2 * t); };
  const double left = std::floor(x), top = std::floor(y);
  const auto along = [&](double row) { return std::lerp(corner(left, row), corner(left + 1, row), ease(x - left)); };
  const double coarse = std::lerp(along(top), along(top + 1), ease(y - top));
  return octaves == 1 ? coarse : 0.55 * coarse + 0.45 * noise(2 * x + 17, 2 * y + 5, octaves - 1);
}

// `paint` takes a point measured from the middle of the image.
void image(const std::string& path, int width, int height, const std::function<Paint(double x, double y)>& paint) {
  std::vector<Uint8> pixels;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const auto [red, green, blue, alpha] = paint(x + 0.5 - width / 2.0, y + 0.5 - height / 2.0);
      for (const double part : {red, green, blue, alpha})
        pixels.push_back(static_cast<Uint8>(std::lround(unit(part) * 255)));
    }
  }
  SDL_Surface* surface = SDL_CreateSurfaceFrom(width, height, SDL_PIXELFORMAT_RGBA32, pixels.data(), width * 4);
  const bool saved = SDL_SavePNG(surface, path.c_str());
  SDL_DestroySurface(surface);
  if (!saved) throw std::runtime_error(SDL_GetError());
}

// How far a point is inside a convex polygon whose corners run clockwise on the screen.
double depth_in(const std::vector<std::array<double, 2>>& corners, double x, double y) {
  double depth = 1e9;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const auto [from_x, from_y] = corners[i];
    const double dx = corners[(i + 1) % corners.size()][0] - from_x, dy = corners[(i + 1) % corners.size()][1] - from_y;
    depth = std::min(depth, (dx * (y - from_y) - dy * (x - from_x)) / std::hypot(dx, dy));
  }
  return depth;
}

// In shades of grey, which the game tints.
Paint ship(double x, double y) {
  const double side = std::abs(y);
  const double hull = depth_in({{46, 0}, {12, 12}, {-28, 10}, {-28, -10}, {12, -12}}, x, y);
  const double wing = depth_in({{16, 6}, {-22, 36}, {-38, 38}, {-22, 6}}, x, side);
  const double gun = depth_in({{6, 27}, {-26, 31}, {-26, 23}}, x, side);
  const double cockpit = 1 - std::hypot((x - 11) / 13, y / 6);
  double level = std::lerp(0.85, wing > 3 ? 0.6 : 0.95, unit(wing + 1));
  level = std::lerp(level, 0.25, unit(hull + 2.5) * unit(wing + 1));
  level = std::lerp(level, y < 0 ? 1 : 0.82, unit(hull + 0.5));
  level = std::lerp(level, 0.1 + 0.5 * bell(std::hypot(x - 14, y + 2) / 3), unit(cockpit * 6));
  return grey(level, std::max({hull, wing, gun}) / 1.5 + 0.5);
}

// Three rocks side by side.
Paint rocks(double sheet_x, double y) {
  const double which = std::round(sheet_x / 128);
  const double x = sheet_x - which * 128;
  const double angle = std::atan2(y, x);
  const double radius = 40 + 24 * noise(1.3 * std::cos(angle) + 9 * which, 1.3 * std::sin(angle), 3);
  const double out = std::hypot(x, y) / radius;
  const auto height = [](double at_x, double at_y) { return noise(at_x / 24, at_y / 24, 3); };
  const double slope = height(sheet_x + 1, y + 1) - height(sheet_x - 1, y - 1);
  const double level = out > 1.1 ? 0.9 : 0.3 + 0.3 * height(sheet_x, y) + 2.4 * slope + 0.42 * std::pow(unit(out), 7);
  return {0.74 * level, 0.92 * level, 1.15 * level, (1 - out) * radius / 1.5 + 0.5};
}

// Its head is near the right edge.
Paint tail(double x, double y) {
  const double behind = std::max(0.0, 75 - x) / 203;
  const double out = std::hypot(std::max(0.0, x - 75), y);
  const double spread = out / (31 - 12 * behind);
  const double streaks = std::lerp(1, 0.5 + noise(x / 90, y / 3.5, 2), unit(4 * behind));
  return grey(1, bell(spread) * (1 - behind) * (1 - behind) * streaks * unit((48 - out) / 24));
}

Paint crystal(double x, double y) {
  const double depth = depth_in({{0, -22}, {14, 0}, {0, 22}, {-14, 0}}, x, y);
  const double facet = depth > 6 ? 1.25 : (x < 0 ? 0.95 : 0.7) + (y < 0 ? 0.15 : 0);
  const double level = std::lerp(1, facet, unit(depth + 0.5));
  return {level * 1.1, level * 0.82, level * level * 0.35,
          std::max(depth + 0.5, 0.6 * bell(std::hypot(x, y) / 17) - 0.02)};
}

Paint nebula(double x, double y) {
  const double band = bell((y + 0.45 * x + 50 * (noise(x / 60, y / 60, 3) - 0.5)) / 50);
  const double violet = band * std::pow(noise(x / 38 + 7, y / 38, 5), 2);
  const double teal = (0.25 + band) * std::pow(noise(x / 50 + 40, y / 50 + 3, 5), 3);
  return {0.02 + 0.36 * violet, 0.025 + 0.06 * violet + 0.27 * teal, 0.075 + 0.42 * violet + 0.36 * teal};
}

// At most one star in each cell of a grid.
Paint stars(double x, double y) {
  constexpr double cell = 25;
  const double column = std::floor(x / cell), row = std::floor(y / cell);
  belay::Random random(static_cast<std::uint64_t>((column + 50) * 100 + row + 50));
  const double dx = x - column * cell - 4 - random.number() * (cell - 8);
  const double dy = y - row * cell - 4 - random.number() * (cell - 8);
  const double size = std::pow(random.number(), 5);
  return grey(1, random.number() < 0.5 ? 0 : (0.4 + size) * bell(std::hypot(dx, dy) / (0.7 + 0.8 * size)));
}

void make_images(const std::string& folder) {
  image(folder + "ship.png", 96, 96, ship);
  image(folder + "rocks.png", 384, 128, rocks);
  image(folder + "tail.png", 256, 96, tail);
  image(folder + "crystal.png", 64, 64, crystal);
  image(folder + "nebula.png", 200, 150, nebula);
  image(folder + "stars.png", 800, 600, stars);
  image(folder + "glow.png", 64, 64, [](double x, double y) {
    const double out = std::hypot(x, y);
    return grey(1, bell(out / 8) + 0.4 * bell(out / 17) - 0.012);
  });
  image(folder + "ring.png", 128, 128, [](double x, double y) {
    const double out = std::hypot(x, y) - 57;
    return grey(1, 0.7 * bell(out / 2) + 0.3 * bell(out / (out < 0 ? 14 : 3)));
  });
  image(folder + "bolt.png", 64, 24, [](double x, double y) {
    const double out = std::hypot(std::max(0.0, std::abs(x) - 20), y);
    return grey(1, (1.4 * bell(out / 3.5) + 0.3 * bell(out / 7)) * unit((x + 32) / 40));
  });
}

// `wave` takes the time in seconds. The sound fades in quickly, and out over its whole length.
void sound(const std::string& path, double seconds, const std::function<double(double time)>& wave) {
  constexpr int rate = 22'050;
  const auto samples = static_cast<int>(seconds * rate);
  std::ofstream file(path, std::ios::binary);
  const auto put = [&](int bytes, std::initializer_list<long> values) {
    for (const long value : values) {
      for (int i = 0; i < bytes; ++i) file.put(static_cast<char>(value >> (8 * i)));
    }
  };
  file << "RIFF";
  put(4, {36 + 2L * samples});
  file << "WAVEfmt ";
  put(4, {16});
  put(2, {1, 1});  // plain samples, one channel
  put(4, {rate, 2L * rate});
  put(2, {2, 16});
  file << "data";
  put(4, {2L * samples});
  for (int i = 0; i < samples; ++i) {
    const double time = static_cast<double>(i) / rate;
    const double level = unit(time * 400) * std::pow(1 - time / seconds, 2);
    put(2, {std::lround(std::clamp(wave(time), -1.0, 1.0) * level * 14'000)});
  }
  if (!file.flush()) throw std::runtime_error("cannot write " + path);
}

void make_sounds(const std::string& folder) {
  const auto tone = [](double cycles) { return 0.75 * std::sin(tau * cycles) + 0.25 * std::sin(2 * tau * cycles); };
  const auto rumble = [](double cycles) { return 4 * noise(cycles, 0.5, 3) - 2; };
  // The cycles so far of a pitch that falls away.
  const auto fall = [](double time, double hertz, double speed) {
    return hertz * (1 - std::exp(-speed * time)) / speed;
  };
  sound(folder + "bolt.wav", 0.16, [&](double time) { return tone(fall(time, 1500, 14)); });
  sound(folder + "crack.wav", 0.35, [&](double time) { return rumble(fall(time, 2600, 7)); });
  sound(folder + "wreck.wav", 0.9,
        [&](double time) { return rumble(fall(time, 1300, 3)) + 0.5 * tone(fall(time, 110, 2)); });
  sound(folder + "crystal.wav", 0.3, [&](double time) { return 0.6 * tone(time * (time < 0.06 ? 1050 : 1400)); });
  sound(folder + "fanfare.wav", 1.3, [&](double time) {
    constexpr std::array notes{392.0, 523.25, 659.25, 784.0};
    double chord = 0;
    for (std::size_t i = 0; i < notes.size(); ++i) {
      chord += 0.3 * unit((time - 0.12 * static_cast<double>(i)) * 200) * tone(time * notes[i]);
    }
    return chord;
  });
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 2) throw std::runtime_error("usage: comets_assets GAME_FOLDER");
  make_images(std::string(arguments[1]) + "/images/");
  make_sounds(std::string(arguments[1]) + "/sounds/");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
