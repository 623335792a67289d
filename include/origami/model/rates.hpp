// The chip's facts and the fitted constants, folded into the rates that the model multiplies by. Times are in ns.
#pragma once

#include <cstddef>

#include "origami/model/constants.hpp"
#include "origami/model/limits.hpp"
#include "origami/numeric/record.hpp"

namespace origami::inline ORIGAMI_ABI::detail {

/// The CUs times GHz of matrix work that the power limit sustains. Unless a profile states it, it follows from the
/// product's published GEMM throughput or, without one, from its clock.
template <class Number>
ORIGAMI_INLINE Number compute_power_budget(const hardware_t& gpu, const basic_constants_t<Number>& constants) {
  const double flops_per_cycle = gpu.sustained_tflops > 0 ? gpu.matrix_flops_per_cycle_per_cu(data_type_t::Half) : 0;
  const Number derived =
      flops_per_cycle > 0
          ? constants.sustained_headroom * to_number<Number>(1000 * gpu.sustained_tflops / flops_per_cycle)
          : constants.sustained_clock_share * to_number<Number>(static_cast<double>(gpu.N_CU) * gpu.compute_clock_ghz);
  constexpr float min_budget = 0.001F;  // Keeps the power term finite.
  return max(select_if(constants.sustained_cu_ghz, constants.sustained_cu_ghz, derived), min_budget);
}

template <class Number>
struct device_rates_t {
  basic_constants_t<Number> constants;

  Number cus;  ///< That the launch may use.
  Number xcds;
  Number simds;            ///< Of one CU.
  Number workgroup_simds;  ///< Over which one workgroup is distributed: those of a WGP on RDNA.
  Number wave_size;
  Number line_bytes;
  Number lds_capacity;
  Number lds_reserved_bytes;
  Number registers_per_simd;  ///< Of one lane.
  Number max_registers;
  Number register_granule;
  Number max_waves_per_simd;
  Number max_waves;       ///< Of one workgroup.
  Number max_workgroups;  ///< Of one CU.

  Number cycle_ns;
  Number matrix_cycle_ns;  ///< Of a CU, for one cycle of one matrix unit.
  Number vector_ns;        ///< Of a CU, for one vector ALU cycle on one element.
  Number lds_ns;           ///< Of a CU, for one byte; likewise load_ns and store_ns.
  Number load_ns;
  Number store_ns;
  Number l2_ns;  ///< Of the chip, for one byte; likewise llc_ns and dram_ns.
  Number llc_ns;
  Number dram_ns;
  Number l2_bytes;  ///< The usable capacity of one XCD.
  Number llc_bytes;
  Number power_ns;  ///< Of the chip's power budget, for one cycle of all matrix units of one CU.
  Number cu_share;  ///< Of one CU in the unit that runs a workgroup: 1/2 of a WGP on RDNA, else 1.
  bool has_llc;

  /// `gpu` must have passed check_hardware. `cu_budget` is the number of CUs that the launch may use; 0, or more than
  /// the GPU has, means all.
  template <class Source>
  ORIGAMI_INLINE device_rates_t(const hardware_t& gpu, const basic_constants_t<Source>& fitted,
                                std::size_t cu_budget = 0)
      : constants(broadcast<Number>(fitted)), has_llc(gpu.llc_capacity > 0) {
    const isa_t& isa = gpu.isa;
    const std::size_t cu_count = get_cu_count(gpu, cu_budget);
    const std::size_t xcd_count = gpu.NUM_XCD < cu_count ? gpu.NUM_XCD : cu_count;
    cus = to_number<Number>(cu_count);
    xcds = to_number<Number>(gpu.l2_is_shared ? 1 : xcd_count);
    simds = to_number<Number>(isa.simds_per_cu);
    workgroup_simds = to_number<Number>(isa.simds_per_cu) * to_number<Number>(isa.cus_per_wgp);
    wave_size = to_number<Number>(isa.wave_size);
    line_bytes = to_number<Number>(isa.cache_line_bytes);
    lds_capacity = to_number<Number>(gpu.lds_capacity);
    lds_reserved_bytes = to_number<Number>(isa.lds_reserved_bytes);
    registers_per_simd = to_number<Number>(gpu.rf_capacity) / (simds * wave_size * 4.F);
    max_registers = to_number<Number>(isa.max_registers_per_wave);
    register_granule = to_number<Number>(isa.register_granule);
    max_waves_per_simd = to_number<Number>(isa.max_waves_per_simd);
    max_waves = to_number<Number>(isa.max_waves_per_workgroup);
    max_workgroups = to_number<Number>(isa.max_workgroups_per_cu);

    cycle_ns = to_number<Number>(1 / gpu.compute_clock_ghz);
    matrix_cycle_ns = cycle_ns / to_number<Number>(gpu.parallel_mi_cu);
    vector_ns = cycle_ns / (simds * wave_size);
    lds_ns = cycle_ns / (to_number<Number>(isa.lds_bytes_per_cycle) * constants.lds_efficiency);
    const Number l1_ns = cycle_ns / to_number<Number>(isa.l1_bytes_per_cycle);
    load_ns = l1_ns / constants.load_efficiency;
    store_ns = l1_ns / constants.store_efficiency;
    l2_ns = cycle_ns / (to_number<Number>(gpu.l2_bytes_per_cycle_per_xcd) * to_number<Number>(xcd_count) *
                        constants.l2_efficiency);
    dram_ns = to_number<Number>(1 / gpu.dram_gb_per_s) / constants.dram_efficiency;
    llc_ns = dram_ns / constants.llc_speedup;
    l2_bytes = to_number<Number>(gpu.L2_capacity) * to_number<Number>(gpu.l2_is_shared ? gpu.NUM_XCD : 1) *
               constants.l2_usable_share;
    llc_bytes = to_number<Number>(gpu.llc_capacity);
    power_ns = 1.F / compute_power_budget(gpu, constants);
    cu_share = simds / workgroup_simds;
  }
};

}  // namespace origami::inline ORIGAMI_ABI::detail
