get_filename_component(_groundgate_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
if(NOT TARGET groundgate::groundgate)
  add_library(groundgate::groundgate STATIC IMPORTED)
  set_target_properties(groundgate::groundgate PROPERTIES
    IMPORTED_LOCATION "${_groundgate_prefix}/lib/libgroundgate.a"
    INTERFACE_INCLUDE_DIRECTORIES "${_groundgate_prefix}/include")
endif()
set(groundgate_CAR_PACK "${_groundgate_prefix}/share/groundgate/car.pack")
unset(_groundgate_prefix)
