# With the environment's bin on PATH, find_package looks here. The package itself is inside the Python one.
file(GLOB _sassert_configs
  "${CMAKE_CURRENT_LIST_DIR}/../../../lib*/python3*/*-packages/sassert/native/lib/cmake/sassert/sassert-config.cmake")
list(GET _sassert_configs 0 _sassert_configs)
include("${_sassert_configs}")
