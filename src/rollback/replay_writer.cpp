#include <zstd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <fstream>

#include "base/text.hpp"
#include "rollback/input.hpp"
#include "rollback/replay_format.hpp"

namespace belay {
namespace {

namespace format = detail::replay_format;
using detail::concat;

std::function<void(std::string_view)> file_sink(const std::string& path) {
  // It opens with the first bytes, so that a refused setup leaves an old file alone.
  return [path, file = std::make_shared<std::ofstream>()](std::string_view bytes) {
    if (!file->is_open()) file->open(path, std::ios::binary);
    if (!file->write(bytes.data(), static_cast<std::streamsize>(bytes.size())).flush()) {
      throw Error(concat(path, ": cannot write the replay: ", std::generic_category().message(errno)));
    }
  };
}

}  // namespace

struct ReplayWriter::Stream {
  std::function<void(std::string_view)> write;
  std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> zstd{ZSTD_createCCtx(), ZSTD_freeCCtx};
  std::size_t ticks_per_chunk = 1;
  Tick first = 0;
  Tick last = 0;
  std::size_t plain_bytes = 0;
  bool closed = false;
  std::string packed;

  // The chunk that is being filled.
  detail::InputRow row;
  std::size_t count = 0;
  std::string rows;
  std::string checksums;

  void put_chunk(format::Chunk kind, std::string_view body) {
    // A chunk that fails halfway would garble all that follow.
    closed = true;
    std::string plain;
    detail::put_word(plain, body.size() + 1, format::length_bytes);
    detail::put_byte(plain, kind);
    plain += body;
    detail::put_word(plain, format::seal(std::string_view(plain).substr(format::length_bytes)), format::seal_bytes);
    plain_bytes += plain.size();
    if (plain_bytes > format::max_bytes) throw Error("a replay holds at most 512 MiB before compression");

    ZSTD_inBuffer in{plain.data(), plain.size(), 0};
    for (std::size_t left = 1; left != 0;) {
      std::array<char, 4096> buffer;
      ZSTD_outBuffer out{buffer.data(), buffer.size(), 0};
      left = ZSTD_compressStream2(zstd.get(), &out, &in, kind == format::end ? ZSTD_e_end : ZSTD_e_flush);
      if (ZSTD_isError(left) != 0) throw Error(concat("cannot compress the replay: ", ZSTD_getErrorName(left)));
      packed.append(buffer.data(), out.pos);
    }
    write(packed);
    packed.clear();
    closed = kind == format::end;
  }

  void flush() {
    if (count == 0) return;
    std::string body;
    detail::put_number(body, std::exchange(count, 0));
    put_chunk(format::ticks, concat(body, std::exchange(rows, {}), std::exchange(checksums, {})));
  }

  void require_open() const {
    if (closed) throw std::logic_error("the replay is finished, or writing it has failed");
  }
};

ReplayWriter::ReplayWriter(const std::string& path, const World& world, const Setup& setup)
    : ReplayWriter(file_sink(path), world, setup) {}

ReplayWriter::ReplayWriter(std::function<void(std::string_view)> write, const World& world, const Setup& setup)
    : stream_(std::make_unique<Stream>()) {
  Stream& stream = *stream_;
  std::string body;
  detail::put_beginning(body, detail::beginning_of(world, setup));
  if (!stream.zstd) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(stream.zstd.get(), ZSTD_c_windowLog, format::window_log);
  stream.write = std::move(write);
  stream.ticks_per_chunk = static_cast<std::size_t>(std::clamp(std::round(1 / setup.dt), 1.0, 1000.0));
  stream.first = stream.last = world.tick();
  stream.row.resize(setup.players);
  stream.packed = format::magic;
  detail::put_word(stream.packed, format::version, format::length_bytes);
  stream.put_chunk(format::beginning, body);
}

ReplayWriter::~ReplayWriter() {
  try {
    if (!stream_->closed) stream_->flush();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it reads as cut off, only a little earlier
  }
}

void ReplayWriter::add(const ConfirmedTick& tick) {
  Stream& stream = *stream_;
  stream.require_open();
  detail::check_inputs(tick.inputs);
  if (tick.tick != stream.last + 1 || tick.inputs.size() != stream.row.size()) {
    throw std::invalid_argument(concat("the replay needs tick ", stream.last + 1, " with ", stream.row.size(),
                                       " inputs, not tick ", tick.tick, " with ", tick.inputs.size()));
  }
  if (tick.tick - stream.first > static_cast<Tick>(format::max_ticks)) {
    throw Error("a replay holds at most 20,000,000 ticks");
  }
  stream.last = tick.tick;
  detail::put_row(stream.rows, stream.row, tick.inputs);
  ++stream.count;
  if (tick.checksum) {
    detail::put_number(stream.checksums, stream.count);
    detail::put_word(stream.checksums, *tick.checksum);
  }
  if (stream.count == stream.ticks_per_chunk) stream.flush();
}

void ReplayWriter::finish(std::optional<std::uint64_t> checksum) {
  stream_->require_open();
  stream_->flush();
  std::string body;
  if (checksum) detail::put_word(body, *checksum);
  stream_->put_chunk(format::end, body);
}

}  // namespace belay
