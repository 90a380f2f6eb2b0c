// `dogcat new`: a test to start from. It never replaces a file.
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <filesystem>

#include "analysis/report/advice.hpp"
#include "harness/cli/common_options.hpp"
#include "harness/cli/terminal/terminal.hpp"
#include "harness/starter/starter.hpp"
#include "litmus/support/error.hpp"
#include "litmus/support/text.hpp"
#include "results/output_file.hpp"

namespace dogcat {
namespace {

[[noreturn]] void refuse_to_replace(const std::string& path) {
  throw InputError{"'" + path + "' exists already, and `new` replaces nothing",
                   "give --out another name, or remove the file"};
}

// The name is claimed first, since another program may have taken it while the kernels compiled.
void write_new_file(const std::string& path, const std::string& text) {
  const int claimed = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (claimed < 0 && errno == EEXIST) refuse_to_replace(path);
  if (claimed < 0) throw RunError{"cannot write '" + path + "': " + std::strerror(errno)};
  ::close(claimed);
  try {
    write_file_atomically(path, text);
  } catch (const RunError&) {
    ::unlink(path.c_str());
    throw;
  }
}

starter::StarterTest starter_for(const Arguments& arguments, const std::string& path) {
  const std::optional<std::string> file = arguments.one("file");
  if (!file) {
    if (arguments.given.size() > (arguments.has("--out") ? 1 : 0))
      throw InputError{"--kernel, -I, -D and --arch need a FILE"};
    return starter::table_template(path);
  }
  if (!is_kernel_file(*file)) {
    throw InputError{"'" + *file + "' is not a .cu, .cuh or .ptx file", "to name the test that is written, use --out"};
  }
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(*file, ignored)) throw InputError{*file + ": no such file"};
  return starter::launch_test(*file, path, arguments.all("--kernel"), cpp_options(arguments));
}

ExitStatus run_new(const Arguments& arguments) {
  const std::string path = arguments.one("--out").value_or("-");
  const bool is_file = !is_stream(path);
  if (std::error_code ignored; is_file && exists(std::filesystem::symlink_status(path, ignored)))
    refuse_to_replace(path);
  require_writable(path);
  const starter::StarterTest test = starter_for(arguments, is_file ? path : "-");
  is_file ? write_new_file(path, test.text) : write_file_atomically(path, test.text);
  const Terminal errors{stderr};
  for (const std::string& warning : test.warnings) errors.write(indented("dogcat: " + warning, 0));
  std::vector<std::string> next{"dogcat", "check", path.starts_with('-') ? "./" + path : path};
  for (const char* option : {"-I", "-D", "--arch"}) {
    for (const std::string& value : arguments.all(option)) next.insert(next.end(), {option, value});
  }
  if (is_file) {
    errors.write(indented("Wrote " + path + ". Next: " + report::command_text(next), 0));
  } else if (Terminal{stdout}.interactive()) {
    errors.write("\nTo save this, add --out NAME.litmus\n");
  }
  return ExitStatus::ok;
}

}  // namespace

Command new_command() {
  return {.name = "new",
          .summary = "Write a test to start from: one that launches your kernels, or a commented template",
          .options = {{"file", "FILE", "A .cu, .cuh or .ptx file whose kernels to launch"},
                      {"--out", "TEST", "Where to write it, if no such file exists (default: standard output)"},
                      {.name = "--kernel",
                       .value_name = "NAME",
                       .help = "Launch only this kernel; it may have template arguments",
                       .repeats = true},
                      include_option(),
                      define_option(),
                      arch_option()},
          .examples = {"dogcat new scan.cu --out scan.litmus", "dogcat new reduce.cu --kernel 'reduce<float, 256>'",
                       "dogcat new --out my.litmus"},
          .run = run_new};
}

}  // namespace dogcat
