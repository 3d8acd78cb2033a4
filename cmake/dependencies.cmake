# Finds the libraries that sassert is built with, and names all that are missing at once.
find_package(Threads REQUIRED)
find_package(PkgConfig QUIET)
find_package(fmt QUIET)
find_package(CLI11 QUIET)
find_package(nlohmann_json QUIET)
find_package(pugixml QUIET)
find_package(SQLite3 3.36 QUIET)
pkg_check_modules(elfutils QUIET IMPORTED_TARGET libelf libdw>=0.186)
pkg_check_modules(lz4 QUIET IMPORTED_TARGET liblz4)
pkg_check_modules(xxhash QUIET IMPORTED_TARGET libxxhash)
pkg_check_modules(zstd QUIET IMPORTED_TARGET libzstd)
find_library(iberty_LIBRARY iberty)
find_library(csv_LIBRARY csv)

# What each search sets, and the Debian package that satisfies it.
set(needs
  PKG_CONFIG_FOUND=pkg-config fmt_FOUND=libfmt-dev CLI11_FOUND=libcli11-dev nlohmann_json_FOUND=nlohmann-json3-dev
  pugixml_FOUND=libpugixml-dev SQLite3_FOUND=libsqlite3-dev elfutils_FOUND=libdw-dev lz4_FOUND=liblz4-dev
  xxhash_FOUND=libxxhash-dev zstd_FOUND=libzstd-dev iberty_LIBRARY=libiberty-dev csv_LIBRARY=libcsv-dev)
set(missing "")
foreach(need IN LISTS needs)
  string(REGEX MATCH "(.*)=(.*)" need ${need})
  if(NOT ${CMAKE_MATCH_1})
    string(APPEND missing " ${CMAKE_MATCH_2}")
  endif()
endforeach()
if(missing)
  message(FATAL_ERROR "Building sassert needs more libraries. On Debian and Ubuntu:\n  apt install${missing}")
endif()
