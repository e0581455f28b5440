#pragma once

// What the program does about signals, and about standard streams that are closed.

namespace dtexl {

/// Makes a write to a closed stream, or past the limit on file size, an error that can be reported. Otherwise
/// the first would land in whichever file took the stream's number, and the second would end the process.
void guard_writes();

/// For a command that writes results. From now on, Ctrl-C or a request to stop ends the process with a
/// message that says `consequence`, a literal. A reader that leaves our output's pipe no longer ends it.
void announce_stops(const char* consequence);

}  // namespace dtexl
