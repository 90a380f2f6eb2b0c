#include "analysis/model/tearing/provenance.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace dogcat::model {
namespace {

// Walks back from the end of a thread to the instructions that last set a register, through moves.
class Tracer {
 public:
  Tracer(const Program& program, int thread, Type type) : program_{program}, thread_{thread}, type_{type} {}

  Provenance trace(int reg) && {
    const int entry = program_.entry[thread_];
    const int end = program_.sites[entry].end;
    wanted_.emplace_back(end, reg);
    std::set<std::pair<int, int>> seen;
    while (!wanted_.empty()) {
      const auto [site, held] = wanted_.back();
      wanted_.pop_back();
      if (!seen.emplace(site, held).second) continue;
      if (site == entry) found_.constants.push_back(program_.test.threads[thread_].registers[held].initial);
      for (const int earlier : program_.flow[thread_].predecessors(site - entry)) step_back(entry + earlier, held);
    }
    return std::move(found_);
  }

 private:
  void step_back(int site, int reg) {
    const Instruction& instruction = *program_.sites[site].instruction;
    const auto result = std::find(instruction.results.begin(), instruction.results.end(), reg);
    if (result == instruction.results.end()) {
      wanted_.emplace_back(site, reg);
    } else if (instruction.reads()) {
      add_load(site, static_cast<int>(result - instruction.results.begin()));
    } else if (instruction.opcode == Opcode::move) {
      add_move(site);
    } else {
      found_.computed = true;
    }
  }

  void add_load(int site, int result) {
    const Instruction& load = *program_.sites[site].instruction;
    const int bytes = load.carried_type(load.results.size()).bytes;
    const Span span{load.address.location, load.address.offset + result * bytes, std::min(bytes, type_.bytes)};
    if (std::find(found_.spans.begin(), found_.spans.end(), span) == found_.spans.end()) found_.spans.push_back(span);
    found_.loads.push_back(site);
  }

  void add_move(int site) {
    const Instruction& move = *program_.sites[site].instruction;
    const Operand& source = move.operands.front();
    if (!source.is_register()) {
      found_.constants.push_back(convert(source.constant & all_ones(move.type.bytes), move.type, type_));
    } else if (move.type.bytes == type_.bytes && program_.register_type(thread_, source.reg).bytes == type_.bytes) {
      wanted_.emplace_back(site, source.reg);
    } else {
      found_.computed = true;
    }
  }

  const Program& program_;
  int thread_;
  Type type_;
  std::vector<std::pair<int, int>> wanted_;  // a site, and the register whose value on reaching it is wanted
  Provenance found_;
};

}  // namespace

Provenance provenance_of(const Program& program, const Observable& observable) {
  const Type type = type_of(program.test, observable);
  if (observable.is_register()) return Tracer{program, observable.thread, type}.trace(observable.index);
  return {.spans = {{observable.index, observable.element * type.bytes, type.bytes}}};
}

}  // namespace dogcat::model
