if(SASSERT_FUZZ)
  foreach(target container listing check recording)
    add_executable(fuzz_${target} fuzz/entry.cpp fuzz/targets.cpp)
    target_include_directories(fuzz_${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    target_compile_definitions(fuzz_${target} PRIVATE SASSERT_FUZZ_TARGET=${target})
    target_link_libraries(fuzz_${target} PRIVATE sassert_report -fsanitize=fuzzer)
    set_target_properties(fuzz_${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  endforeach()
  return()
endif()

# The stand-ins are loaded for their symbols.
set(CMAKE_CXX_VISIBILITY_PRESET default)
unset(CMAKE_LIBRARY_OUTPUT_DIRECTORY)

find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

# These need no CUDA tools: they work on listing text and on bytes that they make.
file(GLOB unit_sources CONFIGURE_DEPENDS */*_test.cpp)
# libFuzzer's entry is here only so that it is compiled and linted.
add_executable(unit_tests ${unit_sources} fuzz/entry.cpp fuzz/targets.cpp)
target_compile_definitions(unit_tests PRIVATE SASSERT_FUZZ_TARGET=check)
target_include_directories(unit_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(unit_tests PRIVATE -O0)
target_link_libraries(unit_tests PRIVATE sassert_report GTest::gmock_main rapidcheck)
set_target_properties(unit_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME unit COMMAND unit_tests --gtest_brief=1 --gtest_filter=-OccupancyOracle.*)
# This one compares with the toolkit's cuda_occupancy.h, and stands alone so that CTest can show it as skipped.
if(SASSERT_CUDA_INCLUDE)
  target_include_directories(unit_tests SYSTEM PRIVATE ${SASSERT_CUDA_INCLUDE})
endif()
add_test(NAME unit.occupancy COMMAND unit_tests --gtest_filter=OccupancyOracle.*)
set_tests_properties(unit.occupancy PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED")

# These run the program on what nvcc compiles. A file in which any test was skipped shows as skipped.
file(GLOB cli_tests CONFIGURE_DEPENDS cli/test_*.py)
foreach(path IN LISTS cli_tests)
  get_filename_component(name ${path} NAME_WE)
  string(REPLACE "test_" "cli." name ${name})
  add_test(NAME ${name} COMMAND Python3::Interpreter -m pytest -q ${path} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "SASSERT=$<TARGET_FILE:sassert>;SASSERT_SANITIZED=${SASSERT_SANITIZED}"
    SKIP_RETURN_CODE 77)
endforeach()

if(TARGET sassert_tracer)
  add_library(cupti_stand_in MODULE stand_in/cupti.cpp)
  target_include_directories(cupti_stand_in SYSTEM PRIVATE ${SASSERT_CUPTI_INCLUDE} ${SASSERT_CUDA_INCLUDE})
  # Python loads it.
  target_compile_options(cupti_stand_in PRIVATE -fno-sanitize=all)
  target_link_options(cupti_stand_in PRIVATE -fno-sanitize=all)
endif()

add_library(driver_stand_in MODULE stand_in/driver.cpp)
target_include_directories(driver_stand_in PRIVATE ${PROJECT_SOURCE_DIR}/src)
set_target_properties(driver_stand_in PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/driver)
