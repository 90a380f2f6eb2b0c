#include "kernels/toolchain/joined_cubin.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "kernels/toolchain/elf_file.hpp"

namespace dogcat {
namespace {

// Ends every name that comes from that cubin.
std::string suffix_of(std::size_t cubin) { return fmt::format("__joined{}_", cubin); }

template <typename Record>
void append_record(std::string& bytes, const Record& record, std::size_t size = sizeof(Record)) {
  bytes.append(reinterpret_cast<const char*>(&record), size);
}

bool holds_relocations(const ElfSection& section) {
  return section.header.sh_type == SHT_REL || section.header.sh_type == SHT_RELA;
}

const ElfSection* section_named(const std::vector<ElfSection>& sections, std::string_view name) {
  const auto found = std::ranges::find(sections, name, &ElfSection::name);
  return found == sections.end() ? nullptr : &*found;
}

class CubinJoiner {
 public:
  CubinJoiner() {
    add_section("", {}, "");
    add_section(".shstrtab", {.sh_type = SHT_STRTAB, .sh_addralign = 1}, "");
    add_section(".strtab", {.sh_type = SHT_STRTAB, .sh_addralign = 1}, std::string(1, '\0'));
    add_section(".symtab",
                {.sh_type = SHT_SYMTAB, .sh_link = names, .sh_addralign = 8, .sh_entsize = sizeof(Elf64_Sym)},
                std::string(sizeof(Elf64_Sym), '\0'));
    add_section(".debug_line", {.sh_type = SHT_PROGBITS, .sh_addralign = 1}, "");
    add_section(
        ".rel.debug_line",
        {.sh_type = SHT_REL, .sh_link = symbols, .sh_info = lines, .sh_addralign = 8, .sh_entsize = sizeof(Elf64_Rel)},
        "");
    add_section(".rela.debug_line",
                {.sh_type = SHT_RELA,
                 .sh_link = symbols,
                 .sh_info = lines,
                 .sh_addralign = 8,
                 .sh_entsize = sizeof(Elf64_Rela)},
                "");
  }

  void add(std::string_view cubin, std::size_t number) {
    const std::vector<ElfSection> own = sections_of(cubin);
    const auto first_symbol = static_cast<Elf64_Word>(sections_[symbols].bytes.size() / sizeof(Elf64_Sym));
    const std::map<std::size_t, Elf64_Word> places = place_sections(own, number == 0);
    const auto place_of = [&](std::size_t index) { return places.contains(index) ? places.at(index) : 0; };
    for (const auto& [index, place] : places) {
      const ElfSection& section = own[index];
      Elf64_Shdr header = section.header;
      const bool has_symbols = header.sh_link < own.size() && own[header.sh_link].header.sh_type == SHT_SYMTAB;
      header.sh_link = has_symbols ? symbols : place_of(header.sh_link);
      // A code section names its function there, under a count of registers.
      header.sh_info = section.holds_code() ? header.sh_info + first_symbol : place_of(header.sh_info);
      add_section(std::string{section.name} + (describes_file(section) ? "" : suffix_of(number)), header,
                  holds_relocations(section) ? moved(section, 0, first_symbol) : std::string{section.bytes});
    }

    const std::string_view own_names = section_named(own, ".strtab")->bytes;
    const std::string_view own_symbols = section_named(own, ".symtab")->bytes;
    for (std::size_t offset = 0; offset < own_symbols.size(); offset += sizeof(Elf64_Sym)) {
      auto symbol = record_at<Elf64_Sym>(own_symbols, offset);
      const bool is_kept = places.contains(symbol.st_shndx);
      const std::string name = std::string{string_at(own_names, symbol.st_name)} + suffix_of(number);
      symbol.st_name = sections_[names].bytes.size();
      symbol.st_shndx = place_of(symbol.st_shndx);
      // An instruction may name data, which is left behind.
      if (!is_kept) symbol = {.st_name = symbol.st_name, .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT)};
      sections_[names].bytes.append(name).push_back('\0');
      append_record(sections_[symbols].bytes, symbol);
    }

    for (const Elf64_Word table : {line_rel, line_rela}) {
      if (const ElfSection* relocations = section_named(own, sections_[table].name))
        sections_[table].bytes += moved(*relocations, sections_[lines].bytes.size(), first_symbol);
    }
    sections_[lines].bytes += section_named(own, ".debug_line")->bytes;
  }

  std::string finish(Elf64_Ehdr start) && {
    constexpr std::size_t alignment = 128;
    for (Section& section : sections_) {
      section.header.sh_name = sections_[section_names].bytes.size();
      sections_[section_names].bytes.append(section.name).push_back('\0');
    }
    sections_[symbols].header.sh_info = sections_[symbols].bytes.size() / sizeof(Elf64_Sym);
    std::string file(alignment, '\0');
    for (Section& section : std::span{sections_}.subspan(1)) {
      section.header.sh_offset = file.size();
      section.header.sh_size = section.bytes.size();
      file += section.bytes;
      file.resize((file.size() + alignment - 1) / alignment * alignment);
    }
    start.e_phoff = start.e_phnum = 0;
    start.e_shoff = file.size();
    start.e_shnum = sections_.size();
    start.e_shstrndx = section_names;
    for (const Section& section : sections_) append_record(file, section.header);
    return file.replace(0, sizeof start, reinterpret_cast<const char*>(&start), sizeof start);
  }

 private:
  static constexpr Elf64_Word section_names = 1, names = 2, symbols = 3, lines = 4, line_rel = 5, line_rela = 6;

  struct Section {
    std::string name;
    Elf64_Shdr header;
    std::string bytes;
  };

  static bool describes_file(const ElfSection& section) {
    return section.name.starts_with(".note") || section.name == ".nv.compat";
  }

  // The code, and what annotates it: its relocations, and the attributes that hold the targets of indirect branches.
  [[nodiscard]] std::map<std::size_t, Elf64_Word> place_sections(const std::vector<ElfSection>& own,
                                                                 bool is_first) const {
    std::map<std::size_t, Elf64_Word> places;
    for (std::size_t index = 0; index < own.size(); ++index) {
      const ElfSection& section = own[index];
      const bool annotates = (holds_relocations(section) || section.name.starts_with(".nv.info.")) &&
                             section.header.sh_info < own.size() && own[section.header.sh_info].holds_code();
      if (section.holds_code() || annotates || (is_first && describes_file(section)))
        places.emplace(index, sections_.size() + places.size());
    }
    return places;
  }

  static std::string moved(const ElfSection& relocations, std::size_t by_bytes, Elf64_Word by_symbols) {
    const std::size_t size = relocations.header.sh_type == SHT_REL ? sizeof(Elf64_Rel) : sizeof(Elf64_Rela);
    std::string bytes;
    for (std::size_t offset = 0; offset < relocations.bytes.size(); offset += size) {
      auto entry = record_at<Elf64_Rela>(relocations.bytes, offset);
      entry.r_offset += by_bytes;
      entry.r_info += Elf64_Xword{by_symbols} << 32;
      append_record(bytes, entry, size);
    }
    return bytes;
  }

  void add_section(std::string name, const Elf64_Shdr& header, std::string bytes) {
    sections_.push_back({std::move(name), header, std::move(bytes)});
  }

  std::vector<Section> sections_;
};

// Takes the suffix off the names, and counts the labels from 0 again.
std::string as_if_alone(std::string_view piece, const std::string& suffix) {
  constexpr std::string_view label = ".L_x_";
  std::string plain;
  for (std::size_t at = 0; (at = piece.find(suffix)) != std::string_view::npos; piece.remove_prefix(at + suffix.size()))
    plain += piece.substr(0, at);
  plain += piece;

  const auto for_each_label = [&](const auto& visit) {
    for (std::size_t at = plain.find(label); at != std::string::npos; at = plain.find(label, at)) {
      at += label.size();
      int number = 0;
      const auto [end, error] = std::from_chars(plain.data() + at, plain.data() + plain.size(), number);
      if (error == std::errc{}) visit(number, at, static_cast<std::size_t>(end - plain.data()));
    }
  };
  std::map<int, int> ranks;
  for_each_label([&](int number, std::size_t, std::size_t) { ranks[number] = 0; });
  for (int rank = 0; auto& entry : ranks) entry.second = rank++;
  std::string text;
  std::size_t copied = 0;
  for_each_label([&](int number, std::size_t start, std::size_t end) {
    text.append(plain, copied, start - copied).append(std::to_string(ranks[number]));
    copied = end;
  });
  return text.append(plain, copied);
}

}  // namespace

std::string joining_kind(std::string_view cubin) {
  const std::vector<ElfSection> sections = sections_of(cubin);
  for (const char* needed : {".strtab", ".symtab", ".debug_line"}) {
    if (section_named(sections, needed) == nullptr) return {};
  }
  if (std::ranges::count_if(sections, &ElfSection::holds_code) != 1) return {};
  const auto start = record_at<Elf64_Ehdr>(cubin, 0);
  // Where the format has notes, the top byte of the flags is the index of one of them.
  const bool has_notes = section_named(sections, ".note.nv.cuinfo") != nullptr;
  const ElfSection* compatibility = section_named(sections, ".nv.compat");
  return fmt::format("{} {} {} {}", cubin.substr(0, EI_NIDENT), start.e_version,
                     has_notes ? start.e_flags & 0xffffff : start.e_flags,
                     compatibility == nullptr ? "" : compatibility->bytes);
}

std::string join_cubins(std::span<const std::string_view> cubins) {
  CubinJoiner joiner;
  for (std::size_t number = 0; number < cubins.size(); ++number) joiner.add(cubins[number], number);
  return std::move(joiner).finish(record_at<Elf64_Ehdr>(cubins.front(), 0));
}

std::vector<std::string> split_listing(std::string_view listing, std::size_t count) {
  constexpr std::string_view heading = "\n//--------------------- ";
  std::vector<std::string> pieces;
  std::size_t start = listing.find(heading);
  const std::string opening{listing.substr(0, start)};
  while (start != std::string_view::npos && pieces.size() < count) {
    const std::size_t end = listing.find(heading, start + 1);
    const std::string_view piece = listing.substr(start, end - start);
    const std::string suffix = suffix_of(pieces.size());
    if (piece.find(suffix) > piece.find('\n', 1)) return {};
    pieces.push_back(opening + as_if_alone(piece, suffix));
    start = end;
  }
  if (pieces.size() != count) return {};
  return pieces;
}

}  // namespace dogcat
