halocline_layer(
  solver
  case/bytecode.cpp
  case/case.cpp
  case/changes.cpp
  case/conditions.cpp
  case/document.cpp
  case/domain.cpp
  case/formula.cpp
  case/node.cpp
  case/output.cpp
  case/solid.cpp
  elliptic/laplacian.cpp
  flow/face_rules.cpp
  flow/flow.cpp
  flow/fluxes.cpp
  flow/initial.cpp
  flow/memory.cpp
  flow/outlet_response.cpp
  flow/setup.cpp
  grid/ghost_rule.cpp
  grid/grid.cpp
  grid/interpolation.cpp
  grid/points.cpp
  grid/probe_cells.cpp
  grid/sampling.cpp
  grid/separation.cpp
  heat/heat.cpp
  heat/memory.cpp
  heat/method.cpp
  heat/phase_map.cpp
  image/hdf5_image.cpp
  image/header_text.cpp
  image/image.cpp
  image/input_file.cpp
  image/npy.cpp
  image/raw.cpp
  image/samples.cpp
  image/shape.cpp
  image/tiff.cpp
  image/tiff_description.cpp
  image/tiff_file.cpp
  io/background_writer.cpp
  io/checkpoint.cpp
  io/checksum.cpp
  io/field_files.cpp
  io/files.cpp
  io/folder_lock.cpp
  io/hdf5.cpp
  io/hdf5_reader.cpp
  io/hdf5_writer.cpp
  io/history.cpp
  io/output_folder.cpp
  io/slices.cpp
  io/summary.cpp
  io/xdmf.cpp
  multigrid/blocks.cpp
  run/commands.cpp
  run/console.cpp
  run/describe.cpp
  run/memory_plan.cpp
  run/progress.cpp
  run/recorder.cpp
  run/resume.cpp
  run/run.cpp
  run/schedule.cpp
  run/series.cpp
  run/signals.cpp
  run/slurm.cpp
  run/start.cpp
  run/stopping.cpp
  statistics/layout.cpp
  statistics/statistics_file.cpp
  statistics/window.cpp
  version.cpp)
target_link_libraries(
  halocline_solver
  PUBLIC halocline_comm hdf5::hdf5 hdf5::hdf5_hl
  PRIVATE muparser::muparser nlohmann_json::nlohmann_json PkgConfig::LAPACKE PkgConfig::xxHash TIFF::TIFF
          tomlplusplus::tomlplusplus)

set(commit "")
if(EXISTS ${PROJECT_SOURCE_DIR}/.git)
  execute_process(COMMAND git -C ${PROJECT_SOURCE_DIR} describe --always --dirty --abbrev=12
                  OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(NOT commit)
  set(commit unknown)
endif()
if(EXISTS ${PROJECT_SOURCE_DIR}/.git/logs/HEAD)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/.git/logs/HEAD)
endif()
set_source_files_properties(
  version.cpp PROPERTIES COMPILE_DEFINITIONS "HALOCLINE_VERSION=\"${PROJECT_VERSION}\";HALOCLINE_COMMIT=\"${commit}\"")

add_executable(halocline main.cpp)
target_link_libraries(halocline PRIVATE halocline_solver CLI11::CLI11)
