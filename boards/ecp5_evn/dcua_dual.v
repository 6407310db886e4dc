// Two lanes of an ECP5's SERDES at 3.125 Gbit/s, 20 raw bits each, from a 156.25 MHz reference.
// board.yaml names the settings' source. The serial pads follow from the site, and need no ports.
`default_nettype none
module dcua_dual #(
    parameter site = "DCU0"
) (
    input  wire        reference,
    input  wire        dual_reset,
    input  wire        pll_reset,
    input  wire        tx_reset,
    input  wire        cdr_reset,
    input  wire        rx_reset,
    output wire        tx_unlocked,
    output wire [1:0]  rx_silent,
    output wire [1:0]  rx_unlocked,
    output wire        tx_clk_out,
    input  wire        tx_clk,
    input  wire [39:0] tx,
    output wire [1:0]  rx_clk,
    output wire [39:0] rx
);
    (* LOC = site *)
    DCUA #(
        // The dual: 20 times the reference
        .D_MACROPDB("0b1"), .D_IB_PWDNB("0b1"), .D_TXPLL_PWDNB("0b1"), .D_BITCLK_LOCAL_EN("0b1"),
        .D_REFCK_MODE("0b000"), .D_TX_VCO_CK_DIV("0b000"), .D_TX_MAX_RATE("5.0"), .D_LOW_MARK("0d4"),
        .D_HIGH_MARK("0d12"),
        // Its analogue settings; those left out are zero
        .D_CMUSETI4CPP("0d3"), .D_CMUSETI4CPZ("0d3"), .D_CMUSETICP4P("0b01"), .D_CMUSETICP4Z("0b101"),
        .D_SETIRPOLY_AUX("0b01"), .D_SETICONST_AUX("0b01"), .D_SETIRPOLY_CH("0b01"), .D_SETICONST_CH("0b10"),
        .D_SETPLLRC("0d1"), .D_REQ_ISET("0b011"), .D_PD_ISET("0b11"),
        // Each channel: raw code-groups, two to a clock
        .CH0_PROTOCOL("10BSER"), .CH1_PROTOCOL("10BSER"), .CH0_CDR_MAX_RATE("5.0"), .CH1_CDR_MAX_RATE("5.0"),
        .CH0_RX_DCO_CK_DIV("0b000"), .CH1_RX_DCO_CK_DIV("0b000"), .CH0_UC_MODE("0b1"), .CH1_UC_MODE("0b1"),
        .CH0_ENC_BYPASS("0b1"), .CH1_ENC_BYPASS("0b1"), .CH0_DEC_BYPASS("0b1"), .CH1_DEC_BYPASS("0b1"),
        .CH0_CTC_BYPASS("0b1"), .CH1_CTC_BYPASS("0b1"), .CH0_RPWDNB("0b1"), .CH1_RPWDNB("0b1"),
        .CH0_TPWDNB("0b1"), .CH1_TPWDNB("0b1"), .CH0_RX_GEAR_MODE("0b1"), .CH1_RX_GEAR_MODE("0b1"),
        .CH0_TX_GEAR_MODE("0b1"), .CH1_TX_GEAR_MODE("0b1"), .CH0_FF_RX_H_CLK_EN("0b1"),
        .CH1_FF_RX_H_CLK_EN("0b1"), .CH0_FF_TX_H_CLK_EN("0b1"), .CH1_FF_TX_H_CLK_EN("0b1"),
        .CH0_FF_RX_F_CLK_DIS("0b1"), .CH1_FF_RX_F_CLK_DIS("0b1"), .CH0_FF_TX_F_CLK_DIS("0b1"),
        .CH1_FF_TX_F_CLK_DIS("0b1"), .CH0_SEL_SD_RX_CLK("0b1"), .CH1_SEL_SD_RX_CLK("0b1"),
        .CH0_AUTO_FACQ_EN("0b1"), .CH1_AUTO_FACQ_EN("0b1"), .CH0_AUTO_CALIB_EN("0b1"),
        .CH1_AUTO_CALIB_EN("0b1"), .CH0_PDEN_SEL("0b1"), .CH1_PDEN_SEL("0b1"), .CH0_RLOS_SEL("0b1"),
        .CH1_RLOS_SEL("0b1"), .CH0_RX_LOS_EN("0b1"), .CH1_RX_LOS_EN("0b1"), .CH0_ENABLE_CG_ALIGN("0b1"),
        .CH1_ENABLE_CG_ALIGN("0b1"), .CH0_UDF_COMMA_MASK("0x3ff"), .CH1_UDF_COMMA_MASK("0x3ff"),
        .CH0_UDF_COMMA_A("0x283"), .CH1_UDF_COMMA_A("0x283"), .CH0_UDF_COMMA_B("0x17C"),
        .CH1_UDF_COMMA_B("0x17C"),
        // Receivers, at 50 ohm
        .CH0_RTERM_RX("0d19"), .CH1_RTERM_RX("0d19"), .CH0_RXIN_CM("0b11"), .CH1_RXIN_CM("0b11"),
        .CH0_RXTERM_CM("0b11"), .CH1_RXTERM_CM("0b11"), .CH0_REQ_EN("0b0"), .CH1_REQ_EN("0b0"),
        .CH0_RX_RATE_SEL("0d10"), .CH1_RX_RATE_SEL("0d10"), .CH0_RX_LOS_LVL("0b100"),
        .CH1_RX_LOS_LVL("0b100"), .CH0_RX_LOS_CEQ("0b11"), .CH1_RX_LOS_CEQ("0b11"),
        // Clock recovery
        .CH0_DCOBYPSATD("0b1"), .CH1_DCOBYPSATD("0b1"), .CH0_DCOCTLGI("0b011"), .CH1_DCOCTLGI("0b011"),
        .CH0_DCOFTNRG("0b001"), .CH1_DCOFTNRG("0b001"), .CH0_DCOIOSTUNE("0b010"), .CH1_DCOIOSTUNE("0b010"),
        .CH0_DCOITUNE4LSB("0b010"), .CH1_DCOITUNE4LSB("0b010"), .CH0_DCOIUPDNX2("0b1"),
        .CH1_DCOIUPDNX2("0b1"), .CH0_DCONUOFLSB("0b100"), .CH1_DCONUOFLSB("0b100"), .CH0_DCOSCALEI("0b01"),
        .CH1_DCOSCALEI("0b01"), .CH0_DCOSTARTVAL("0b010"), .CH1_DCOSTARTVAL("0b010"), .CH0_DCOSTEP("0b11"),
        .CH1_DCOSTEP("0b11"),
        // Transmitters
        .CH0_RTERM_TX("0d19"), .CH1_RTERM_TX("0d19"), .CH0_TXAMPLITUDE("0d1000"), .CH1_TXAMPLITUDE("0d1000"),
        .CH0_TDRV_SLICE0_CUR("0b011"), .CH1_TDRV_SLICE0_CUR("0b011"), .CH0_TDRV_SLICE2_CUR("0b11"),
        .CH1_TDRV_SLICE2_CUR("0b11"), .CH0_TDRV_SLICE3_CUR("0b10"), .CH1_TDRV_SLICE3_CUR("0b10"),
        .CH0_TDRV_SLICE0_SEL("0b01"), .CH1_TDRV_SLICE0_SEL("0b01"), .CH0_TDRV_SLICE2_SEL("0b01"),
        .CH1_TDRV_SLICE2_SEL("0b01"), .CH0_TDRV_SLICE3_SEL("0b01"), .CH1_TDRV_SLICE3_SEL("0b01")
    ) dcua (
        .D_REFCLKI(reference), .D_FFC_MACROPDB(1'b1), .D_FFC_MACRO_RST(dual_reset),
        .D_FFC_DUAL_RST(dual_reset), .D_FFC_TRST(pll_reset), .D_FFS_PLOL(tx_unlocked),
        .CH0_FF_TX_PCLK(tx_clk_out),
        // Channel 0; its second code-group starts at bit 12
        .CH0_RX_REFCLK(reference), .CH0_FFC_RXPWDNB(1'b1), .CH0_FFC_TXPWDNB(1'b1),
        .CH0_FFC_SIGNAL_DETECT(1'b1), .CH0_FFC_LANE_TX_RST(tx_reset), .CH0_FFC_RRST(cdr_reset),
        .CH0_FFC_LANE_RX_RST(rx_reset), .CH0_FFS_RLOS(rx_silent[0]), .CH0_FFS_RLOL(rx_unlocked[0]),
        .CH0_FF_TXI_CLK(tx_clk), .CH0_FF_RX_PCLK(rx_clk[0]), .CH0_FF_RXI_CLK(rx_clk[0]),
        .CH0_FF_TX_D_0(tx[0]), .CH0_FF_TX_D_1(tx[1]), .CH0_FF_TX_D_2(tx[2]), .CH0_FF_TX_D_3(tx[3]),
        .CH0_FF_TX_D_4(tx[4]), .CH0_FF_TX_D_5(tx[5]), .CH0_FF_TX_D_6(tx[6]), .CH0_FF_TX_D_7(tx[7]),
        .CH0_FF_TX_D_8(tx[8]), .CH0_FF_TX_D_9(tx[9]), .CH0_FF_TX_D_12(tx[10]), .CH0_FF_TX_D_13(tx[11]),
        .CH0_FF_TX_D_14(tx[12]), .CH0_FF_TX_D_15(tx[13]), .CH0_FF_TX_D_16(tx[14]), .CH0_FF_TX_D_17(tx[15]),
        .CH0_FF_TX_D_18(tx[16]), .CH0_FF_TX_D_19(tx[17]), .CH0_FF_TX_D_20(tx[18]), .CH0_FF_TX_D_21(tx[19]),
        .CH0_FF_RX_D_0(rx[0]), .CH0_FF_RX_D_1(rx[1]), .CH0_FF_RX_D_2(rx[2]), .CH0_FF_RX_D_3(rx[3]),
        .CH0_FF_RX_D_4(rx[4]), .CH0_FF_RX_D_5(rx[5]), .CH0_FF_RX_D_6(rx[6]), .CH0_FF_RX_D_7(rx[7]),
        .CH0_FF_RX_D_8(rx[8]), .CH0_FF_RX_D_9(rx[9]), .CH0_FF_RX_D_12(rx[10]), .CH0_FF_RX_D_13(rx[11]),
        .CH0_FF_RX_D_14(rx[12]), .CH0_FF_RX_D_15(rx[13]), .CH0_FF_RX_D_16(rx[14]), .CH0_FF_RX_D_17(rx[15]),
        .CH0_FF_RX_D_18(rx[16]), .CH0_FF_RX_D_19(rx[17]), .CH0_FF_RX_D_20(rx[18]), .CH0_FF_RX_D_21(rx[19]),
        // Channel 1; its second code-group starts at bit 12
        .CH1_RX_REFCLK(reference), .CH1_FFC_RXPWDNB(1'b1), .CH1_FFC_TXPWDNB(1'b1),
        .CH1_FFC_SIGNAL_DETECT(1'b1), .CH1_FFC_LANE_TX_RST(tx_reset), .CH1_FFC_RRST(cdr_reset),
        .CH1_FFC_LANE_RX_RST(rx_reset), .CH1_FFS_RLOS(rx_silent[1]), .CH1_FFS_RLOL(rx_unlocked[1]),
        .CH1_FF_TXI_CLK(tx_clk), .CH1_FF_RX_PCLK(rx_clk[1]), .CH1_FF_RXI_CLK(rx_clk[1]),
        .CH1_FF_TX_D_0(tx[20]), .CH1_FF_TX_D_1(tx[21]), .CH1_FF_TX_D_2(tx[22]), .CH1_FF_TX_D_3(tx[23]),
        .CH1_FF_TX_D_4(tx[24]), .CH1_FF_TX_D_5(tx[25]), .CH1_FF_TX_D_6(tx[26]), .CH1_FF_TX_D_7(tx[27]),
        .CH1_FF_TX_D_8(tx[28]), .CH1_FF_TX_D_9(tx[29]), .CH1_FF_TX_D_12(tx[30]), .CH1_FF_TX_D_13(tx[31]),
        .CH1_FF_TX_D_14(tx[32]), .CH1_FF_TX_D_15(tx[33]), .CH1_FF_TX_D_16(tx[34]), .CH1_FF_TX_D_17(tx[35]),
        .CH1_FF_TX_D_18(tx[36]), .CH1_FF_TX_D_19(tx[37]), .CH1_FF_TX_D_20(tx[38]), .CH1_FF_TX_D_21(tx[39]),
        .CH1_FF_RX_D_0(rx[20]), .CH1_FF_RX_D_1(rx[21]), .CH1_FF_RX_D_2(rx[22]), .CH1_FF_RX_D_3(rx[23]),
        .CH1_FF_RX_D_4(rx[24]), .CH1_FF_RX_D_5(rx[25]), .CH1_FF_RX_D_6(rx[26]), .CH1_FF_RX_D_7(rx[27]),
        .CH1_FF_RX_D_8(rx[28]), .CH1_FF_RX_D_9(rx[29]), .CH1_FF_RX_D_12(rx[30]), .CH1_FF_RX_D_13(rx[31]),
        .CH1_FF_RX_D_14(rx[32]), .CH1_FF_RX_D_15(rx[33]), .CH1_FF_RX_D_16(rx[34]), .CH1_FF_RX_D_17(rx[35]),
        .CH1_FF_RX_D_18(rx[36]), .CH1_FF_RX_D_19(rx[37]), .CH1_FF_RX_D_20(rx[38]), .CH1_FF_RX_D_21(rx[39])
    );
endmodule
`default_nettype wire
