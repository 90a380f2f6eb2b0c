// asynchronous.cpp: reads the mnemonics of mbarriers, asynchronous copies, their fences, and `griddepcontrol`.
#include "litmus/syntax/keywords.hpp"
#include "litmus/syntax/qualifiers.hpp"

namespace dogcat::syntax {
namespace {

class AsynchronousReader {
 public:
  AsynchronousReader(Qualifiers& qualifiers, Statement& statement) : words_{qualifiers}, statement_{statement} {}

  void read() {
    in_.opcode = Opcode::asynchronous;
    if (words_.take_one_of({"tensor", "prefetch", "pending_count", "cp_mask"})) words_.not_supported();
    if (words_.base() == "mbarrier") {
      read_mbarrier();
    } else if (words_.base() == "cp") {
      read_copy();
    } else if (words_.base() == "fence") {
      read_restricted_fence();
    } else if (words_.base() == "griddepcontrol") {
      const bool waits = words_.require({"launch_dependents", "wait"}) == "wait";
      in_.action = waits ? AsyncAction::wait_for_grids : AsyncAction::launch_dependents;
    } else {
      read_remote_write();
    }
  }

 private:
  bool has(std::string_view word) { return words_.take_one_of({word}).has_value(); }

  StateSpace next_space() {
    const auto named = [](const std::string& word) -> std::optional<StateSpace> {
      if (word == "shared" || word == "shared::cta" || word == "shared::cluster") return StateSpace::shared;
      return word == "global" ? std::optional{StateSpace::global} : std::nullopt;
    };
    return words_.take_first(named).value_or(StateSpace::generic);
  }

  void read_shared_or_generic_space() {
    statement_.addresses[0].space = next_space();
    if (statement_.addresses[0].space == StateSpace::global)
      words_.fail("this works on shared memory", "write '.shared'");
  }

  void read_restricted_fence() {
    if (has("mbarrier_init")) {
      in_.action = AsyncAction::release_inits;
      in_.order = *orders.find(words_.require({"release"}));
    } else {
      if (has("proxy")) {
        words_.require({"async::generic"});
        in_.proxy = Proxy::async;
      }
      in_.order = *orders.find(words_.require({"release", "acquire"}));
      const bool releases = in_.order == Order::release;
      in_.action = releases ? AsyncAction::release_shared : AsyncAction::acquire_shared;
      if (!has(releases ? "sync_restrict::shared::cta" : "sync_restrict::shared::cluster")) words_.not_supported();
    }
    in_.scope = *scopes.find(words_.require({"cluster"}));
  }

  void read_mbarrier() {
    using enum AsyncAction;
    const std::optional<std::string> arrival = words_.take_one_of({"arrive", "arrive_drop"});
    const std::string action =
        arrival ? *arrival
                : words_.require({"init", "inval", "arrive", "expect_tx", "complete_tx", "test_wait", "try_wait"});
    const bool tests = action.ends_with("_wait");
    in_.action = tests ? (has("parity") ? test_parity : test_token) : *mbarrier_actions.find(action);
    if (arrival) statement_.expects_bytes = words_.take_one_of({"expect_tx", "noComplete"}) == "expect_tx";
    if (in_.action > inval) {
      const std::string_view usual = arrival ? "release" : tests ? "acquire" : "relaxed";
      in_.order = *orders.find(words_.take_one_of({usual, "relaxed"}).value_or(std::string{usual}));
      in_.scope = *scopes.find(words_.take_one_of({"cta", "cluster"}).value_or("cta"));
    }
    read_shared_or_generic_space();
    statement_.type = type_named(words_.require({"b64"}));
  }

  void read_copy() {
    using enum AsyncAction;
    words_.require({"async"});
    const bool bulk = has("bulk");
    if (has("commit_group")) {
      in_.action = bulk ? bulk_commit : commit;
    } else if (has("wait_group")) {
      in_.action = !bulk ? wait : has("read") ? bulk_wait_read : bulk_wait;
    } else if (!bulk && has("wait_all")) {
      in_.action = wait_all;
    } else if (!bulk && has("mbarrier")) {
      words_.require({"arrive"});
      in_.action = has("noinc") ? arrive_after_copies_noinc : arrive_after_copies;
      in_.scope = Scope::cta;
      read_shared_or_generic_space();
      statement_.type = type_named(words_.require({"b64"}));
    } else {
      read_transfer(bulk);
    }
  }

  void read_transfer(bool bulk) {
    auto& [to, from, signal] = statement_.addresses;
    to.space = next_space();
    from.space = next_space();
    const bool to_shared = to.space == StateSpace::shared;
    if (bulk ? from.space == StateSpace::generic || (!to_shared && from.space == StateSpace::global)
             : !to_shared || from.space != StateSpace::global) {
      words_.fail("no copy goes between these spaces", "name the destination, and then the source: '.shared.global'");
    }
    statement_.has_policy = has("L2::cache_hint");
    if (!bulk) {
      in_.action = AsyncAction::copy;
      in_.cache_hint = words_.require({"ca", "cg"});
      if (const auto size = words_.take_one_of({"L2::64B", "L2::128B", "L2::256B"})) in_.cache_hint += "." + *size;
      return;
    }
    in_.action = has("reduce") ? AsyncAction::bulk_reduce : AsyncAction::bulk_copy;
    words_.require({to_shared ? "mbarrier::complete_tx::bytes" : "bulk_group"});
    if (to_shared) in_.signal.emplace();
    signal.space = StateSpace::shared;
    statement_.multicasts =
        in_.action == AsyncAction::bulk_copy && from.space == StateSpace::global && has("multicast::cluster");
    if (in_.action == AsyncAction::bulk_reduce) read_reduction(Scope::gpu);
  }

  void read_type() {
    statement_.type = words_.take(type_named);
    if (!statement_.type || !types::contains(types::integer | types::floating | types::half, *statement_.type)) {
      words_.fail("this needs a type of at most 64 bits", "add one, such as '.u32'");
    }
  }

  void read_reduction(Scope scope) {
    in_.arithmetic = *arithmetics.find(words_.require({"add", "min", "max", "inc", "dec", "and", "or", "xor"}));
    in_.order = Order::relaxed;
    in_.scope = scope;
    has("noftz");
    read_type();
    if (const auto problem = atomic_problem(in_.arithmetic, *statement_.type))
      words_.fail(problem->message, problem->hint);
  }

  // st.async and red.async. The forms that have no mbarrier are of later GPUs.
  void read_remote_write() {
    if (!has("mbarrier::complete_tx::bytes")) words_.not_supported();
    in_.signal.emplace();
    read_shared_or_generic_space();
    statement_.addresses[2].space = statement_.addresses[0].space;
    if (words_.base() == "red") {
      in_.action = AsyncAction::reduce;
      has("relaxed");
      has("cluster");
      read_reduction(Scope::cluster);
      return;
    }
    in_.action = AsyncAction::store;
    words_.take_one_of({"weak", "cluster"});
    if (const auto vector = words_.take_one_of({"v2", "v4"})) in_.elements = vector->back() - '0';
    read_type();
    if (statement_.type->bytes * in_.elements > 16) words_.fail("an access moves at most 128 bits", "");
  }

  Qualifiers& words_;
  Statement& statement_;
  Instruction& in_ = statement_.instruction;
};

}  // namespace

void read_asynchronous(Qualifiers& qualifiers, Statement& statement) {
  AsynchronousReader{qualifiers, statement}.read();
}

}  // namespace dogcat::syntax
