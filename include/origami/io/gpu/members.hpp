// The JSON keys of a GPU description. Each is declared once, for both reading and writing.
#pragma once

#include "origami/hardware/hardware_type.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// Each calls `visit(key, member)` for every member that the JSON form stores.
template <class Visitor>
void visit_members(matrix_instruction_t& instruction, Visitor visit) {
  visit("type", instruction.type);
  visit("m", instruction.m);
  visit("n", instruction.n);
  visit("k", instruction.k);
  visit("cycles", instruction.cycles);
  visit("blocks", instruction.blocks);
  visit("scale_block", instruction.scale_block);
  visit("waves", instruction.waves);
  visit("is_asynchronous", instruction.is_asynchronous);
}

template <class Visitor>
void visit_members(isa_t& isa, Visitor visit) {
  visit("vendor", isa.vendor);
  visit("wave_size", isa.wave_size);
  visit("simds_per_cu", isa.simds_per_cu);
  visit("cus_per_wgp", isa.cus_per_wgp);
  visit("max_waves_per_simd", isa.max_waves_per_simd);
  visit("max_workgroups_per_cu", isa.max_workgroups_per_cu);
  visit("max_waves_per_workgroup", isa.max_waves_per_workgroup);
  visit("registers_per_simd_lane", isa.registers_per_simd_lane);
  visit("max_registers_per_wave", isa.max_registers_per_wave);
  visit("register_granule", isa.register_granule);
  visit("lds_reserved_bytes", isa.lds_reserved_bytes);
  visit("lds_bytes_per_cycle", isa.lds_bytes_per_cycle);
  visit("l1_bytes", isa.l1_bytes);
  visit("l1_bytes_per_cycle", isa.l1_bytes_per_cycle);
  visit("cache_line_bytes", isa.cache_line_bytes);
  visit("direct_to_lds_bytes", isa.direct_to_lds_bytes);
  visit("vector_f32_flops", isa.vector_f32_flops);
  visit("vector_f64_flops", isa.vector_f64_flops);
  visit("tensor_memory_bytes", isa.tensor_memory_bytes);
  visit("instructions", isa.instructions);
}

template <class Visitor>
void visit_members(hardware_t& gpu, Visitor visit) {
  visit("name", gpu.name);
  visit("target", gpu.isa.target);
  visit("generation", gpu.isa.generation);
  visit("cus", gpu.N_CU);
  visit("xcds", gpu.NUM_XCD);
  visit("clock_ghz", gpu.compute_clock_ghz);
  visit("lds_bytes", gpu.lds_capacity);
  visit("l2_bytes_per_xcd", gpu.L2_capacity);
  visit("l2_bytes_per_cycle_per_xcd", gpu.l2_bytes_per_cycle_per_xcd);
  visit("l2_is_shared", gpu.l2_is_shared);
  visit("llc_bytes", gpu.llc_capacity);
  visit("dram_gb_per_s", gpu.dram_gb_per_s);
  visit("power_watts", gpu.power_watts);
  visit("sustained_tflops", gpu.sustained_tflops);
  visit("isa", gpu.isa);
}

}  // namespace origami::inline ORIGAMI_ABI::detail
