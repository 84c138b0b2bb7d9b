#pragma once

/// Functions whose results have the same bits on every machine, and the same bits as Lua's `math` and `^`.
/// Those of <cmath> vary with the C library and the processor. Its exact functions are safe: sqrt, floor, ceil,
/// round, trunc, abs, fmod, ldexp and frexp.
namespace belay::math {

double sin(double x);
double cos(double x);
double tan(double x);
double asin(double x);
double acos(double x);
double atan(double x);
double atan2(double y, double x);
double exp(double x);
double log(double x);
double log2(double x);
double log10(double x);
double pow(double x, double y);
double hypot(double x, double y);

}  // namespace belay::math
