#pragma once

#include "net/simulation.hpp"

// Tracing two checksums that differ to a tick and a field. The guest reports a mismatch, the host answers with
// evidence, and the guest gives the verdict. Both run the ticks since they last agreed again, to find the first that
// differs: a second later, one stray value has often changed all the others.
namespace belay::detail::net {

/// `agreed` is the last tick at which the checksums were equal, if there is one and the host can afford to go back.
Mismatch report_mismatch(Simulation& simulation, Tick tick, std::optional<Tick> agreed);
SharedMessage pack_evidence(Simulation& simulation, const Mismatch& mismatch);
/// Has no differences if the evidence shows none.
Verdict judge(Simulation& simulation, const Mismatch& mismatch, const Evidence& evidence);

/// What is known without evidence.
Verdict bare_verdict(const Mismatch& mismatch, std::optional<std::uint64_t> hosts_checksum);
enum class Witness : std::uint8_t { host, guest, bystander };
std::exception_ptr desync_error(Verdict verdict, Witness witness);

}  // namespace belay::detail::net
