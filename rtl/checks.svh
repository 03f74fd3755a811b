// Named assertions and coverage points on clk_i, out of reset. They are left out of synthesis, and
// with NO_CHECKS for a simulator that has no concurrent assertions.
`ifndef CHECKS_SVH
`define CHECKS_SVH

`ifdef SYNTHESIS
`define NO_CHECKS
`endif

`ifdef NO_CHECKS
`define ASSERT(name, claim)
`define COVER(name, condition)
`define HANDSHAKE(name, valid, ready, payload)
`else
`define ASSERT(name, claim) name: assert property (@(posedge clk_i) disable iff (!rst_ni) claim);
`define COVER(name, condition) name: cover property (@(posedge clk_i) rst_ni && (condition));
// What is offered stays offered, unchanged, until it is taken.
`define HANDSHAKE(name, valid, ready, payload) \
  `ASSERT(name``IsHeld, valid && !ready |=> valid && $stable(payload)) \
  `COVER(name``Stalls, valid && !ready)
`endif

`endif
