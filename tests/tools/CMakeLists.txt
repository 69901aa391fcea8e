# tests/run.sh makes this environment.
set(HALOCLINE_TEST_PYTHON ${PROJECT_BINARY_DIR}/test-python/bin/python3
    CACHE FILEPATH "A Python with pytest, h5py, matplotlib, xarray, h5netcdf and VTK")
cmake_path(GET HALOCLINE_TEST_PYTHON PARENT_PATH python_folder)

file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file ${files})
  cmake_path(GET file STEM name)
  add_test(NAME Tools.${name} COMMAND ${HALOCLINE_TEST_PYTHON} -m pytest --quiet ${file}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(
    Tools.${name}
    PROPERTIES TIMEOUT 900 LABELS tools ENVIRONMENT_MODIFICATION
               "PATH=path_list_prepend:${python_folder};PATH=path_list_prepend:${PROJECT_BINARY_DIR}")
endforeach()
