# The project's compiler settings.
add_library(halocline_options INTERFACE)
target_compile_options(
  halocline_options
  INTERFACE
    # Without traps and errno, loops with selects vectorise. Neither flag changes a result.
    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-fno-trapping-math;-fno-math-errno>"
    "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-Xcompiler=-Wall,-Wextra>")
if(HALOCLINE_WERROR)
  target_compile_options(halocline_options INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-Werror>"
                                                     "$<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>")
endif()
if(HALOCLINE_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  target_compile_options(halocline_options INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${sanitizers};-O1;-march=native;-g1;-D_GLIBCXX_ASSERTIONS>")
  # With them, GCC gives this warning falsely in its own library.
  target_compile_options(halocline_options INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-maybe-uninitialized>)
  target_link_options(halocline_options INTERFACE ${sanitizers})
endif()

# Adds the library halocline_NAME for the folder NAME. Its include path holds a link to that folder alone, so a layer
# can include only from the layers that it links: solver -> comm -> kernels.
function(halocline_layer name)
  set(include_root ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${include_root})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${name} ${include_root}/${name} SYMBOLIC)
  add_library(halocline_${name} STATIC ${ARGN})
  target_include_directories(halocline_${name} PUBLIC ${include_root})
  target_link_libraries(halocline_${name} PUBLIC halocline_options)
endfunction()
