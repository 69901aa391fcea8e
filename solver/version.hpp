#pragma once

namespace halocline {

extern const char* const version;
/// "unknown" for a build outside git.
extern const char* const commit;

}  // namespace halocline
