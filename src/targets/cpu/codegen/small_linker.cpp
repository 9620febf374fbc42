// Takes the place of ORC in a build without LLVM.
// The image is a stub for each global symbol, and then the sections. Nothing in it is written after the link.

#include <elf.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "architecture/architecture.hpp"
#include "runtime/error.hpp"
#include "targets/cpu/codegen/linking.hpp"

namespace poclstatic::cpu {
namespace {

using architecture::Stub;

void expect(bool condition) {
  if (!condition) refuseToLoad("it is malformed");
}

uint64_t addressOfRoutine(std::string_view name) {
  const std::vector routines = callableRoutines();
  const auto found = std::ranges::find(routines, name, &architecture::Routine::name);
  if (found == routines.end()) refuseToLoad("it calls " + std::string(name));
  return reinterpret_cast<uintptr_t>(found->address);
}

class Linker {
 public:
  explicit Linker(std::string_view object) : object_(object) {
    const auto header = table<Elf64_Ehdr>(0, sizeof(Elf64_Ehdr)).front();
    if (header.e_machine != architecture::elfMachine) refuseToLoad("it is for another architecture");
    sections_ = table<Elf64_Shdr>(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
    const auto symbols = std::ranges::find(sections_, SHT_SYMTAB, &Elf64_Shdr::sh_type);
    expect(symbols != sections_.end());
    symbols_ = table<Elf64_Sym>(symbols->sh_offset, symbols->sh_size);
    firstGlobal_ = symbols->sh_info;
    expect(firstGlobal_ <= symbols_.size());
    names_ = contentsOf(section(symbols->sh_link));
    expect(names_.ends_with('\0'));
  }

  /// With room to align each section, wherever the image starts.
  size_t imageSize() const {
    constexpr uint64_t limit = uint64_t{1} << 31;
    size_t size = stubBytes();
    for (const Elf64_Shdr& each : sections_) {
      if (!isLoaded(each)) continue;
      if (each.sh_size >= limit || each.sh_addralign >= limit) refuseToLoad("it is too large");
      size += each.sh_addralign + each.sh_size;
    }
    return size;
  }

  /// Into memory that is zero.
  Entry link(std::byte* image) {
    image_ = image;
    placeSections();
    Entry entry = nullptr;
    for (size_t index = firstGlobal_; index < symbols_.size(); ++index) {
      const Elf64_Sym& symbol = symbols_[index];
      expect(symbol.st_name < names_.size());
      const std::string_view name = &names_[symbol.st_name];
      stubOf(index) = architecture::stubFor(isDefined(symbol) ? addressOf(index) : addressOfRoutine(name));
      if (name == entryName) entry = std::bit_cast<Entry>(addressOf(index));
    }
    for (const Elf64_Shdr& each : sections_) {
      if (each.sh_type == SHT_RELA && isLoaded(section(each.sh_info))) relocate(each, section(each.sh_info));
    }
    expect(entry != nullptr);
    return entry;
  }

  std::vector<uint64_t> sectionAddresses() const {
    std::vector<uint64_t> addresses(sections_.size());
    std::ranges::transform(sections_, addresses.begin(), &Elf64_Shdr::sh_addr);
    return addresses;
  }

 private:
  static bool isLoaded(const Elf64_Shdr& each) { return (each.sh_flags & SHF_ALLOC) != 0; }
  static bool isDefined(const Elf64_Sym& symbol) { return symbol.st_shndx != SHN_UNDEF; }

  std::string_view bytesAt(uint64_t offset, uint64_t size) const {
    expect(offset <= object_.size() && size <= object_.size() - offset);
    return object_.substr(offset, size);
  }
  std::string_view contentsOf(const Elf64_Shdr& each) const { return bytesAt(each.sh_offset, each.sh_size); }

  template <class T>
  std::vector<T> table(uint64_t offset, uint64_t size) const {
    const std::string_view bytes = bytesAt(offset, size);
    std::vector<T> entries(size / sizeof(T));
    bytes.copy(reinterpret_cast<char*>(entries.data()), entries.size() * sizeof(T));
    return entries;
  }

  const Elf64_Shdr& section(size_t index) const {
    expect(index < sections_.size());
    return sections_[index];
  }

  size_t stubBytes() const { return (symbols_.size() - firstGlobal_) * sizeof(Stub); }
  Stub& stubOf(size_t symbol) const { return reinterpret_cast<Stub*>(image_)[symbol - firstGlobal_]; }

  uint64_t addressOf(size_t index) const {
    expect(index < symbols_.size());
    const Elf64_Sym& symbol = symbols_[index];
    if (isDefined(symbol)) return section(symbol.st_shndx).sh_addr + symbol.st_value;
    expect(index >= firstGlobal_);
    return reinterpret_cast<uintptr_t>(&stubOf(index));
  }

  void placeSections() {
    uint64_t next = reinterpret_cast<uintptr_t>(image_) + stubBytes();
    for (Elf64_Shdr& each : sections_) {
      if (!isLoaded(each)) continue;
      each.sh_addr = roundUp(next, std::max<uint64_t>(each.sh_addralign, 1));
      next = each.sh_addr + each.sh_size;
      if (each.sh_type != SHT_NOBITS) contentsOf(each).copy(std::bit_cast<char*>(each.sh_addr), each.sh_size);
    }
  }

  void relocate(const Elf64_Shdr& list, const Elf64_Shdr& target) const {
    for (const Elf64_Rela& each : table<Elf64_Rela>(list.sh_offset, list.sh_size)) {
      expect(each.r_offset < target.sh_size);
      const size_t symbol = ELF64_R_SYM(each.r_info);
      const architecture::Relocation relocation{
          .type = static_cast<uint32_t>(ELF64_R_TYPE(each.r_info)),
          .place = std::bit_cast<std::byte*>(target.sh_addr + each.r_offset),
          .symbol = addressOf(symbol),
          .tableEntry = symbol >= firstGlobal_ ? reinterpret_cast<uintptr_t>(&stubOf(symbol).address) : 0,
          .addend = each.r_addend};
      if (!architecture::relocate(relocation))
        refuseToLoad("a relocation of type " + std::to_string(relocation.type) + " cannot be applied");
    }
  }

  std::string_view object_;
  std::vector<Elf64_Shdr> sections_;  // with their addresses, once they are placed
  std::vector<Elf64_Sym> symbols_;
  size_t firstGlobal_ = 0;
  std::string_view names_;
  std::byte* image_ = nullptr;
};

struct MappedImage : Image {
  explicit MappedImage(size_t size) {
    void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(start != MAP_FAILED, CL_OUT_OF_HOST_MEMORY, "there is no memory for the kernel's code");
    code = {static_cast<std::byte*>(start), size};
  }
  ~MappedImage() override { munmap(code.data(), code.size()); }
};

}  // namespace

std::unique_ptr<Image> linkObject(const std::string& object) {
  Linker linker(object);
  auto image = std::make_unique<MappedImage>(linker.imageSize());
  const std::span code = image->code;
  image->entry = linker.link(code.data());
  image->sectionAddresses = linker.sectionAddresses();
  __builtin___clear_cache(reinterpret_cast<char*>(code.data()),
                          reinterpret_cast<char*>(code.data() + code.size()));
  if (mprotect(code.data(), code.size(), PROT_READ | PROT_EXEC) != 0)
    refuseToLoad("the system forbids executable memory");
  return image;
}

}  // namespace poclstatic::cpu
