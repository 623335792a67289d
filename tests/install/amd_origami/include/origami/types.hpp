// A mock of AMD's header of this name, which must never be found before this library's.
#error "AMD's origami/types.hpp shadows this library's"
