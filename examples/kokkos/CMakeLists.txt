cmake_minimum_required(VERSION 3.22)
project(kokkos_max LANGUAGES CXX)

find_package(Kokkos REQUIRED)
find_package(sassert REQUIRED)
add_executable(kokkos_max max.cpp)
target_link_libraries(kokkos_max PRIVATE Kokkos::kokkos)
sassert_add_test(NAME kokkos TARGET kokkos_max CHECK max.check)
