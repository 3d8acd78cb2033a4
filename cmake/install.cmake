# The folders are fixed, since sassert finds the tracer and the tables from where it is. An install can be moved.
include(CMakePackageConfigHelpers)

install(TARGETS sassert sassert_api EXPORT sassert-targets RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
if(TARGET sassert_tracer)
  install(TARGETS sassert_tracer DESTINATION lib/sassert)
endif()
install(DIRECTORY include/sassert DESTINATION include)
install(DIRECTORY data DESTINATION share/sassert)
install(FILES src/cli/completion.bash DESTINATION share/bash-completion/completions RENAME sassert)
install(FILES src/cli/completion.zsh DESTINATION share/zsh/vendor-completions RENAME _sassert)
install(FILES src/cli/completion.fish DESTINATION share/fish/vendor_completions.d RENAME sassert.fish)
install(FILES README.md DESTINATION share/doc/sassert)
install(DIRECTORY docs examples DESTINATION share/doc/sassert PATTERN __pycache__ EXCLUDE)

write_basic_package_version_file(sassert-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT sassert-targets NAMESPACE sassert:: DESTINATION lib/cmake/sassert)
install(FILES cmake/sassert-config.cmake cmake/sassert-add-test.cmake ${PROJECT_BINARY_DIR}/sassert-config-version.cmake
  DESTINATION lib/cmake/sassert)

# find_package takes a build folder as it does an install.
export(EXPORT sassert-targets NAMESPACE sassert:: FILE ${PROJECT_BINARY_DIR}/sassert-targets.cmake)
foreach(name sassert-config.cmake sassert-add-test.cmake)
  configure_file(cmake/${name} ${name} COPYONLY)
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_PACKAGE_CONTACT "The sassert project")
  set(CPACK_PACKAGE_DESCRIPTION
    "Checks SASS and PTX against patterns, asserts on hardware counters and API traces, and lints and compares builds.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_SYSTEM_NAME linux-${CMAKE_SYSTEM_PROCESSOR})
  include(CPack)
endif()
