gpucrypt_add_test_program(mlkem)
# Vectors wider than the baseline's draw a note on their calling convention, which no other file sees.
set_property(SOURCE wide_twin.cpp APPEND PROPERTY COMPILE_OPTIONS -Wno-psabi)
