#include "litmus/ptx/reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "litmus/ptx/assertions.hpp"
#include "litmus/ptx/translation.hpp"
#include "litmus/support/error.hpp"
#include "litmus/support/limits.hpp"
#include "litmus/support/text.hpp"

namespace dogcat {
namespace ptx {
namespace {

using SourcePointer = std::shared_ptr<const SourceLine>;

std::string clean_ptx(std::string_view text, const std::string& file) {
  // NVRTC counts the zero that ends its text, and so do those who save it.
  if (text.ends_with(std::string_view{"\n\0", 2}) && text.find('\0') == text.size() - 1) text.remove_suffix(1);
  return syntax::clean_text(text, file, limits::ptx_bytes);
}

KernelSignature signature_of(const syntax::Source& source, const Routine& routine) {
  KernelSignature signature = routine.shape;
  signature.name = routine.name.str();
  signature.demangled = demangle(signature.name);
  std::int64_t end = 0;
  for (const Declaration& each : routine.parameters) {
    const std::int64_t address = (end + each.alignment - 1) / each.alignment * each.alignment;
    source.limit(each.offset, end = address + each.bytes(), limits::ptx_local_bytes, "bytes of parameters");
    signature.parameters.push_back({.name = each.name,
                                    .space = StateSpace::parameter,
                                    .address = static_cast<std::uint64_t>(address),
                                    .bytes = static_cast<int>(each.bytes())});
    signature.parameter_types.push_back(each.type.value_or(Type{TypeKind::bits, 1}));
  }
  return signature;
}

// Puts the code of every function where it is called.
class Inliner {
 public:
  Inliner(const KernelContext& context, const std::string& file, std::vector<Instruction>& code)
      : context_{context}, file_{file}, code_{code} {}

  void add(const Routine& routine, const SourcePointer& call_site) {
    const auto [known, is_new] = translated_.try_emplace(&routine);
    if (is_new) count(routine, (known->second = translate(context_, routine)).size() / 2);
    const std::string suffix = "_" + std::to_string(copies_++);
    std::map<const SourceLine*, SourcePointer> lines{{nullptr, call_site}};
    active_.push_back(&routine);
    for (const auto& [original, callee] : known->second) {
      count(routine, 1);
      Instruction instruction = original;
      if (call_site) instruction.position.source = called_from(routine, original.position.source.get(), lines);
      if (callee != nullptr && std::ranges::count(active_, callee) == 0) {
        context_.source.limit(callee->name.offset, active_.size(), limits::ptx_call_depth, "calls within calls");
        add(*callee, instruction.position.source);
        continue;
      }
      if (callee != nullptr) {
        instruction = {
            .opcode = Opcode::trap, .label = "a recursive call", .unsupported = true, .position = instruction.position};
      }
      if (instruction.unsupported) instruction.label = refusal_for(instruction);
      if (instruction.jumps() || instruction.opcode == Opcode::label) instruction.label += suffix;
      code_.push_back(std::move(instruction));
    }
    active_.pop_back();
  }

 private:
  // Calls and their source lines count too, since they may multiply without adding an instruction.
  void count(const Routine& routine, std::size_t more) {
    context_.source.limit(routine.name.offset, code_.size(), limits::ptx_instructions - 1, "instructions in a kernel");
    context_.source.limit(routine.name.offset, work_ += more, 4 * limits::ptx_instructions, "inlined calls and lines");
  }

  SourcePointer called_from(const Routine& routine, const SourceLine* line,
                            std::map<const SourceLine*, SourcePointer>& lines) {
    if (const auto known = lines.find(line); known != lines.end()) return known->second;
    count(routine, 1);
    auto copy = std::make_shared<SourceLine>(*line);
    copy->inlined_at = called_from(routine, line->inlined_at.get(), lines);
    return lines[line] = copy;
  }

  [[nodiscard]] std::string refusal_for(const Instruction& trap) const {
    const SourceLine* line = trap.position.source.get();
    while (line != nullptr && line->in_library && line->inlined_at) line = line->inlined_at.get();
    return fmt::format("{}:{}: PTX that dogcat does not support: {}", line != nullptr ? line->file : file_,
                       line != nullptr ? line->line : trap.position.line, trap.label);
  }

  const KernelContext& context_;
  const std::string& file_;
  std::vector<Instruction>& code_;
  std::map<const Routine*, std::vector<Step>> translated_;
  std::vector<const Routine*> active_;
  std::size_t copies_ = 0;
  std::size_t work_ = 0;
};

bool is_kernel_with_body(const Routine& routine) { return routine.is_kernel && routine.body != syntax::none; }

const Routine& find_kernel(const Outline& outline, const std::string& name, const std::string& file) {
  const Routine* found = outline.find_routine(name);
  if (found != nullptr && is_kernel_with_body(*found)) return *found;
  std::vector<std::string> known;
  for (const Routine& each : outline.routines) {
    if (is_kernel_with_body(each)) known.push_back(each.name.str());
  }
  throw InputError{file + " has no kernel '" + name + "'", suggest(name, known)};
}

std::vector<KernelSignature> signatures_in(const syntax::Source& source) {
  std::vector<KernelSignature> kernels;
  for (const Routine& routine : read_outline(source).routines) {
    if (is_kernel_with_body(routine)) kernels.push_back(signature_of(source, routine));
  }
  return kernels;
}

Module module_in(const syntax::Source& source, const std::string& file, const PtxRequest& request) {
  const Outline outline = read_outline(source);
  Variables variables{source, outline};
  Module module;
  module.kernels.reserve(request.kernels.size());
  for (const std::string& name : request.kernels) {
    const Routine& routine = find_kernel(outline, name, file);
    Kernel& kernel = module.kernels.emplace_back(Kernel{name, signature_of(source, routine).parameters});
    Storage storage{source, variables, kernel};
    for (std::size_t index = 0; index < kernel.parameters.size(); ++index) {
      const Variable& parameter = kernel.parameters[index];
      storage.set_home(routine.parameters[index], {-1, {parameter.space, parameter.address}, parameter.bytes});
    }
    const KernelContext context{source, outline, request, variables, storage};
    Inliner{context, file, kernel.code}.add(routine, nullptr);
    name_assertions(kernel.code, variables.all());
  }
  module.variables = variables.all();
  return module;
}

// An unknown instruction is refused only if a thread reaches it. Any other refusal ends the reading.
template <typename Read>
auto with_source(std::string_view text, const std::string& file, const Read& read) {
  const std::string cleaned = clean_ptx(text, file);
  const syntax::Source source{file, cleaned};
  try {
    return read(source);
  } catch (const syntax::Refusal& refusal) {
    source.fail(refusal.offset, "PTX that dogcat does not support: " + refusal.message, refusal.hint);
  }
}

}  // namespace
}  // namespace ptx

std::vector<KernelSignature> list_kernels(std::string_view text, const std::string& file) {
  return ptx::with_source(text, file, ptx::signatures_in);
}

Module read_ptx(std::string_view text, const std::string& file, const PtxRequest& request) {
  return ptx::with_source(text, file,
                          [&](const syntax::Source& source) { return ptx::module_in(source, file, request); });
}

}  // namespace dogcat
