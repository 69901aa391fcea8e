#include "solver/io/background_writer.hpp"

#include "kernels/backend.hpp"

namespace halocline {

void BackgroundWriter::submit(std::vector<Field> fields, Write write, Size size) {
  std::size_t room = 0;
  for (const Field& field : fields) room += room_for(field.values.bytes.size());
  constexpr int max_pending = 16;  // files that need no room would else pile up before a slow disk
  if (pending_ == 0 || pending_ >= max_pending || used_ + room > buffer_.size()) wait();
  ++pending_;
  if (buffer_.empty() || room > buffer_.size()) return run(write, fields, size);

  for (Field& field : fields) {
    StoredPlanes& values = field.values;
    const std::span<std::byte> copy = buffer_.subspan(used_, values.bytes.size());
    used_ += room_for(copy.size());
    values.gather(copy.data(), {values.bytes.data(), copy.size()});
    values = {values.planes, copy, values.is_single};
  }
  last_ = std::jthread(
      [this, size, before = std::move(last_), write = std::move(write), fields = std::move(fields)]() mutable {
        if (before.joinable()) before.join();
        run(write, fields, size);
      });
}

void BackgroundWriter::wait() {
  if (last_.joinable()) last_.join();
  used_ = 0;
}

void BackgroundWriter::run(const Write& write, const std::vector<Field>& fields, Size size) {
  const Stopwatch watch;
  write(world_, fields);
  seconds_ += watch.seconds();
  if (size == Size::of_checkpoint) longest_seconds_ = std::max<double>(longest_seconds_, watch.seconds());
  --pending_;
}

}  // namespace halocline
