// conclusions.hpp: adds what a run has shown to the findings, and to its lessons.
#pragma once

#include "analysis/model/exploration/run.hpp"

namespace dogcat::exploration {

// For a run in which no thread can go on.
void draw_conclusions(Run& run, const Request& request, Exploration& found);
// For one that was cut short: what it has shown so far stays true.
void conclude_races(Run& run, Exploration& found);

}  // namespace dogcat::exploration
