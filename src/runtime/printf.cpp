#include "runtime/printf.hpp"

#include <CL/cl_half.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <clocale>
#include <cstdio>
#include <cstring>
#include <new>
#include <optional>
#include <utility>

#include "runtime/error.hpp"
#include "runtime/floating_point.hpp"

namespace poclstatic {
namespace {

using Kind = PrintfCall::Value::Kind;

constexpr unsigned maxFieldLength = 1U << 16;
constexpr size_t pieceSize = size_t{64} << 10;
constexpr size_t mappingSize = sizeof(PrintfHeader) + printfBufferSize;

/// %[flags][width][.precision][vN][length]conversion
struct Specification {
  std::string_view flags;
  unsigned width = 0;
  std::optional<unsigned> precision;
  unsigned count = 1;
  unsigned size = 4;  // of an integer
  char conversion = 0;
};

std::string_view takeAll(std::string_view& text, std::string_view characters) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(taken.size());
  return taken;
}

bool take(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

unsigned takeNumber(std::string_view& text) {
  const std::string_view digits = takeAll(text, "0123456789");
  unsigned number = digits.empty() ? 0 : maxFieldLength;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return std::min(number, maxFieldLength);
}

/// From just after a percent sign. Where no specification follows, nothing is taken.
std::optional<Specification> takeSpecification(std::string_view& format) {
  std::string_view rest = format;
  Specification specification;
  specification.flags = takeAll(rest, "-+ #0");
  specification.width = takeNumber(rest);
  if (take(rest, ".")) specification.precision = takeNumber(rest);
  if (take(rest, "v")) specification.count = takeNumber(rest);
  const std::string_view length = takeAll(rest, "hlzt");
  if (!length.empty() && length != "hl") specification.size = length == "hh" ? 1 : length == "h" ? 2 : 8;
  if (rest.empty() || std::string_view("diouxXfFeEgGaAcsp").find(rest[0]) == std::string_view::npos)
    return std::nullopt;
  specification.conversion = rest[0];
  format = rest.substr(1);
  return specification;
}

/// What is not a specification is text, stray percent signs included.
void scan(std::string_view format, const auto& onText, const auto& onSpecification) {
  while (!format.empty()) {
    const std::string_view text = format.substr(0, format.find('%'));
    onText(text);
    format.remove_prefix(text.size());
    if (!take(format, "%")) return;
    if (const auto specification = take(format, "%") ? std::nullopt : takeSpecification(format)) {
      onSpecification(*specification);
    } else {
      onText("%");
    }
  }
}

struct Argument {
  const PrintfCall::Value* type = nullptr;
  std::string_view bytes;  // the elements, or a string's address
  std::string_view text;

  uint64_t bits(unsigned index) const {
    const size_t size = type->kind == Kind::String ? 8 : type->elementSize;
    uint64_t bits = 0;
    if (size != 0 && size <= sizeof bits && (index + 1) * size <= bytes.size())
      std::memcpy(&bits, &bytes[index * size], size);
    return bits;
  }

  double real(unsigned index) const {
    if (type->elementSize == 2) return cl_half_to_float(static_cast<cl_half>(bits(index)));
    if (type->elementSize == 4) return std::bit_cast<float>(static_cast<uint32_t>(bits(index)));
    return std::bit_cast<double>(bits(index));
  }
};

template <typename Value>
void appendFormatted(std::string& output, const Specification& specification, const char* length,
                     Value value) {
  std::string format = "%";
  for (const char flag : std::string_view("-+ #0")) {
    if (specification.flags.find(flag) != std::string_view::npos) format += flag;
  }
  (format += "*.*") += length;
  format += specification.conversion;
  const int width = static_cast<int>(specification.width);
  const int precision = specification.precision ? static_cast<int>(*specification.precision) : -1;
  // The longest number without its precision is the largest double.
  const size_t room = specification.width + specification.precision.value_or(0) + 330;
  const size_t start = output.size();
  output.resize(start + room);
  output.resize(start +
                std::max(0, std::snprintf(&output[start], room, format.c_str(), width, precision, value)));
}

void appendPadded(std::string& output, const Specification& specification, std::string_view text) {
  const size_t padding = specification.width - std::min<size_t>(specification.width, text.size());
  const bool isLeft = specification.flags.find('-') != std::string_view::npos;
  output.append(isLeft ? 0 : padding, ' ').append(text).append(isLeft ? padding : 0, ' ');
}

void appendElement(std::string& output, const Specification& specification, const Argument& argument,
                   unsigned index) {
  const uint64_t bits = argument.bits(index);
  const unsigned unused =
      64 - 8 * std::min<unsigned>(specification.size, std::max<unsigned>(argument.type->elementSize, 1));
  switch (specification.conversion) {
    case 's':
      return appendPadded(output, specification,
                          argument.text.substr(0, specification.precision.value_or(argument.text.size())));
    case 'c': return appendPadded(output, specification, std::string(1, static_cast<char>(bits)));
    case 'p': {
      std::string text = "0x";
      appendFormatted(text, {"", 0, {}, 1, 8, 'x'}, "l", bits);
      return appendPadded(output, specification, text);
    }
    case 'd':
    case 'i':
      return appendFormatted(output, specification, "l", static_cast<int64_t>(bits << unused) >> unused);
    case 'o':
    case 'u':
    case 'x':
    case 'X': return appendFormatted(output, specification, "l", bits << unused >> unused);
    default: return appendFormatted(output, specification, "", argument.real(index));
  }
}

void appendCall(std::string& output, std::span<const Argument> arguments) {
  size_t next = 1;
  scan(
      arguments.empty() ? "" : arguments[0].text, [&](std::string_view text) { output += text; },
      [&](Specification specification) {
        if (next >= arguments.size()) return;
        const Argument& argument = arguments[next++];
        // A vector needs a length modifier, but its type says the same.
        if (argument.type->count > 1) specification.size = 8;
        const unsigned count =
            std::clamp<unsigned>(argument.type->count, 1, std::max(specification.count, 1U));
        for (unsigned i = 0; i < count; ++i) {
          if (i > 0) output += ',';
          appendElement(output, specification, argument, i);
        }
      });
}

class RecordReader {
 public:
  explicit RecordReader(std::string_view records) : rest_(records) {}

  /// False at the end.
  bool read(std::span<const PrintfCall> calls, std::vector<Argument>& arguments) {
    const uint64_t index = number();
    if (index >= calls.size()) return false;
    arguments.clear();
    for (const PrintfCall::Value& type : calls[index].values) {
      Argument& argument = arguments.emplace_back();
      argument.type = &type;
      argument.bytes = field(type.kind == Kind::String ? 8 : type.elementSize * type.count);
      argument.text = type.kind == Kind::String ? field(number()) : type.text;
    }
    return isWhole_;
  }

 private:
  std::string_view field(uint64_t size) {
    isWhole_ &= size <= rest_.size();
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(std::min((bytes.size() + 7) / 8 * 8, rest_.size()));
    return bytes;
  }

  uint64_t number() {
    uint64_t value = 0;
    field(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

  std::string_view rest_;
  bool isWhole_ = true;
};

/// The C library formats by the thread's locale and rounding mode, which are the host's.
class PlainConventions {
 public:
  PlainConventions() = default;
  ~PlainConventions() {
    uselocale(previous_);
    freelocale(plain_);
  }
  PlainConventions(const PlainConventions&) = delete;
  PlainConventions& operator=(const PlainConventions&) = delete;

 private:
  locale_t plain_ = newlocale(LC_ALL_MASK, "C", nullptr);
  locale_t previous_ = uselocale(plain_);
  DefaultFloatingPointMode mode_;
};

}  // namespace

std::string printfConversions(std::string_view format) {
  std::string conversions;
  scan(
      format, [](std::string_view) {},
      [&](const Specification& specification) { conversions += specification.conversion; });
  return conversions;
}

void formatPrintfRecords(std::span<const PrintfCall> calls, std::string_view records,
                         void (*write)(std::string_view)) {
  const PlainConventions conventions;
  std::string output;
  std::vector<Argument> arguments;
  for (RecordReader reader(records); reader.read(calls, arguments);) {
    appendCall(output, arguments);
    if (output.size() >= pieceSize) write(std::exchange(output, {}));
  }
  write(output);
}

PrintfBuffer::PrintfBuffer() {
  void* memory =
      mmap(nullptr, mappingSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  require(memory != MAP_FAILED, CL_OUT_OF_HOST_MEMORY, "no memory for the printf buffer");
  header_ = new (memory) PrintfHeader{.capacity = printfBufferSize};
}

PrintfBuffer::~PrintfBuffer() { munmap(header_, mappingSize); }

void PrintfBuffer::flush(const Module& module) {
  const uint64_t size = std::min({header_->claimed, header_->firstRefused, uint64_t{printfBufferSize}});
  if (header_->claimed == 0) return;
  formatPrintfRecords(module.printfCalls, {reinterpret_cast<const char*>(header_ + 1), size},
                      [](std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); });
  *header_ = {.capacity = printfBufferSize};
  std::fflush(stdout);
}

}  // namespace poclstatic
