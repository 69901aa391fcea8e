set(tools halocline-plot halocline-scale)
set(home ${CMAKE_INSTALL_DATADIR}/halocline/jobs)

install(PROGRAMS run.sbatch sweep.sh ${tools} DESTINATION ${home})
install(DIRECTORY halocline_tools DESTINATION ${home} PATTERN __pycache__ EXCLUDE)

# Beside halocline, each tool is a link to its launcher, which finds the package where it really lies.
file(RELATIVE_PATH bin_to_home ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/halocline/jobs)
foreach(tool ${tools})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${tool} ${PROJECT_BINARY_DIR}/${tool} SYMBOLIC)
  file(CREATE_LINK ${bin_to_home}/${tool} ${CMAKE_CURRENT_BINARY_DIR}/${tool} SYMBOLIC)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${tool} TYPE BIN)
endforeach()

# The scripts and tools look for the solver beside themselves first.
file(RELATIVE_PATH home_to_bin ${CMAKE_INSTALL_FULL_DATADIR}/halocline/jobs ${CMAKE_INSTALL_FULL_BINDIR})
file(CREATE_LINK ${home_to_bin}/halocline ${CMAKE_CURRENT_BINARY_DIR}/halocline SYMBOLIC)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/halocline DESTINATION ${home})
