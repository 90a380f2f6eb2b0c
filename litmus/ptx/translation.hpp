// translation.hpp: one function's statements as instructions, with its names looked up and its calls left open.
#pragma once

#include "litmus/ptx/storage.hpp"

namespace dogcat::ptx {

struct Step {
  Instruction instruction;          // an unsupported trap's `label` says only what is not supported
  const Routine* callee = nullptr;  // whose code belongs here instead
};

struct KernelContext {
  const syntax::Source& source;
  const Outline& outline;
  const PtxRequest& request;
  Variables& variables;
  Storage& storage;
};

// A failed assertion becomes a trap whose operands are the addresses of its text and its file, and its line.
[[nodiscard]] std::vector<Step> translate(const KernelContext& context, const Routine& routine);

}  // namespace dogcat::ptx
