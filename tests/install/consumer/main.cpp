#include <origami/hardware.hpp>
#include <origami/types.hpp>

int main() { return origami::gpus::mi300x.N_CU == 304 ? 0 : 1; }
