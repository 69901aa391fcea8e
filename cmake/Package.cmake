# `cpack` makes an archive that may be unpacked anywhere, and `cpack -G DEB` a package for the release that built it.
set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_NAME halocline)
set(CPACK_PACKAGE_CONTACT "The Halocline developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Flow and heat solver for GPUs and CPUs")
set(CPACK_PACKAGE_DESCRIPTION "Incompressible flow, convection and heat conduction on structured grids.")
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What the binary does not show: the launcher, the OpenBLAS that shares OpenMP's threads, and the tools' libraries.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "openmpi-bin, libopenblas0-openmp, python3 (>= 3.11), python3-h5py, python3-matplotlib")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_LIST_DIR}/prerm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

include(CPack)
