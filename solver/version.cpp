#include "solver/version.hpp"

namespace halocline {

const char* const version = HALOCLINE_VERSION;
const char* const commit = HALOCLINE_COMMIT;

}  // namespace halocline
