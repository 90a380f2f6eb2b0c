#include "kernels/toolchain/ptx_compiler.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "kernels/toolchain/disk_cache.hpp"
#include "kernels/toolchain/fit.hpp"
#include "kernels/toolchain/nvrtc.hpp"
#include "kernels/toolchain/process.hpp"
#include "kernels/toolchain/user_files.hpp"
#include "litmus/support/error.hpp"
#include "litmus/support/text.hpp"

namespace dogcat {
namespace {

std::string replace_all(std::string text, const std::string& old, const std::string& with) {
  for (std::size_t at = text.find(old); at != std::string::npos; at = text.find(old, at + with.size())) {
    text.replace(at, old.size(), with);
  }
  return text;
}

// What a compiler is given. Where the user's files must differ from those on disk, it sees copies of them, laid out as
// the originals are, and each naming its original as its file.
class CompilerInput {
 public:
  CompilerInput(const std::string& source, const std::filesystem::path& folder, const CppOptions& options,
                const UserFiles& files)
      : source_{source} {
    if (!folder.empty()) quote_dirs_.push_back(whole_path(folder));
    for (const std::string& each : options.include_dirs) include_dirs_.push_back(whole_path(each));
    if (!files.differ_from_disk) return;
    for (const auto& [path, text] : files.texts) {
      const std::string copy = scratch_.write("copies" / path.relative_path(), line_directive(1, path) + text);
      source_ = replace_all(source_, "#include \"" + path.string() + "\"", "#include \"" + copy + "\"");
    }
    for (Paths* dirs : {&quote_dirs_, &include_dirs_}) {
      Paths copies;
      for (const std::filesystem::path& each : *dirs) {
        copies.push_back(scratch_.write("copies" / each.relative_path() / ".keep", "").parent_path());
      }
      dirs->insert(dirs->begin(), copies.begin(), copies.end());
    }
  }

  // nvcc hands its arguments to a shell, so the user's words go past it, in a file that the host compiler reads.
  [[nodiscard]] PtxOrLog through_nvcc(const std::filesystem::path& nvcc, const CppOptions& options) const {
    std::string flags;
    const auto add_flag = [&](const char* flag, const std::string& value) {
      flags += fmt::format("{} \"{}\"\n", flag, replace_all(replace_all(value, "\\", "\\\\"), "\"", "\\\""));
    };
    for (const std::filesystem::path& each : quote_dirs_) add_flag("-iquote", each);
    for (const std::filesystem::path& each : include_dirs_) add_flag("-I", each);
    for (const std::string& define : options.defines) add_flag("-D", define);
    const std::filesystem::path ptx = scratch_.path() / "dogcat.ptx";
    const ProgramOutput output = run_program(
        {nvcc, "--ptx", "--gpu-architecture=sm_" + options.arch, "--std=c++20", "--generate-line-info",
         "--extended-lambda", "--expt-relaxed-constexpr", "--disable-warnings", "--compiler-options",
         "@" + scratch_.write("flags", flags + "-w\n").string(), "-o", ptx, scratch_.write("unit/dogcat.cu", source_)});
    if (!output.succeeded) return {.log = std::string{trim(output.out + output.log)}, .by_nvcc = true};
    return {.ptx = read_file(ptx, 4 * most_source_bytes), .by_nvcc = true};
  }

  [[nodiscard]] PtxOrLog through_nvrtc(const CppOptions& options) const {
    const NvrtcInstallation& nvrtc = nvrtc_installation(std::stoi(options.arch));
    std::vector<std::string> flags{"--gpu-architecture=compute_" + options.arch, "--std=c++20", "--generate-line-info",
                                   "--device-int128", "--disable-warnings",
                                   // It refuses host functions, even those that no kernel calls.
                                   "--device-as-default-execution-space"};
    if (nvrtc.at_least(12, 9)) flags.emplace_back("--no-cache");
    for (const Paths* dirs : {&quote_dirs_, &include_dirs_, &nvrtc.include_dirs}) {
      for (const std::filesystem::path& each : *dirs) flags.push_back("--include-path=" + each.string());
    }
    for (const std::string& define : options.defines) flags.push_back("--define-macro=" + define);
    try {
      return {.ptx = run_nvrtc(nvrtc, source_, standard_header_stand_ins(), flags).ptx};
    } catch (const RunError& error) {
      const std::string message = error.what();
      return {.log = message.substr(message.find('\n') + 1)};
    }
  }

 private:
  TemporaryFolder scratch_;
  std::string source_;
  Paths quote_dirs_;
  Paths include_dirs_;
};

// nvcc needs a host compiler that it knows, which a machine with only the toolkit may lack.
bool nvcc_works(const std::filesystem::path& nvcc) {
  static const bool works = !CompilerInput{"", {}, {}, {}}.through_nvcc(nvcc, {.arch = "90"}).ptx.empty();
  return works;
}

PtxOrLog compile_with(const std::optional<std::filesystem::path>& nvcc, const std::string& source,
                      const std::filesystem::path& folder, const CppOptions& options) {
  const UserFiles files = find_user_files(source, folder, options);
  Digest key;
  key.add("ptx")
      .add_file_identity(nvcc ? *nvcc : nvrtc_installation(std::stoi(options.arch)).library)
      .add(source)
      .add(options.arch);
  for (const char* variable : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN"}) {
    key.add(environment_variable(variable).value_or(""));
  }
  for (const std::string& each : options.include_dirs) key.add("-I").add(whole_path(each).string());
  for (const std::string& define : options.defines) key.add("-D").add(define);
  for (const auto& [path, text] : files.texts) key.add(path.string()).add(text);
  if (auto entry = files.complete ? kernel_cache().find(key) : std::nullopt; entry && entry->size() == 1) {
    return {.ptx = std::move(entry->front()), .by_nvcc = nvcc.has_value()};
  }
  const CompilerInput input{source, folder, options, files};
  PtxOrLog result = nvcc ? input.through_nvcc(*nvcc, options) : input.through_nvrtc(options);
  if (files.complete && !result.ptx.empty()) kernel_cache().store(key, {result.ptx});
  return result;
}

}  // namespace

std::string line_directive(int line, const std::string& file) {
  std::string escaped;
  for (const char letter : file) {
    if (letter == '\\' || letter == '"') escaped += '\\';
    escaped += letter == '\n' || letter == '\r' ? ' ' : letter;
  }
  return fmt::format("#line {} \"{}\"\n", std::max(line, 1), escaped);
}

std::optional<std::filesystem::path> nvcc_path(int arch) {
  const std::optional<std::string> chosen = environment_variable("DOGCAT_NVCC");
  if (!chosen) return fitting_compiler("nvcc", arch);
  if (chosen == "none") return std::nullopt;
  if (access(chosen->c_str(), X_OK) == 0) return *chosen;
  throw RunError{"DOGCAT_NVCC names " + *chosen + ", which is not a program",
                 "give nvcc's path or 'none', or unset it"};
}

PtxOrLog compile_to_ptx(const std::string& source, const std::filesystem::path& folder, const CppOptions& options) {
  const std::optional<std::filesystem::path> nvcc =
      options.needs_no_host_compiler ? std::nullopt : nvcc_path(std::stoi(options.arch));
  PtxOrLog result = compile_with(nvcc, source, folder, options);
  if (!nvcc || !result.ptx.empty() || nvcc_works(*nvcc)) return result;
  return compile_with(std::nullopt, source, folder, options);
}

}  // namespace dogcat
