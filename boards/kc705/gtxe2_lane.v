// A 7-series GTX lane and its QPLL at 10.3125 Gbit/s: 66 times a 156.25 MHz reference.
// It carries 32 raw bits on each 322.27 MHz clock, bit 0 first. board.yaml names the settings' source.
`default_nettype none
module gtxe2_lane #(
    parameter [0:0] inverted = 0
) (
    input  wire        sys_clk,
    input  wire        reference,
    input  wire        qpll_reset,
    output wire        qpll_locked,
    input  wire        tx_reset,
    input  wire        tx_ready,
    output wire        tx_done,
    output wire        tx_clk,
    input  wire [31:0] tx_bits,
    output wire        tx_p,
    output wire        tx_n,
    input  wire        rx_reset,
    input  wire        rx_ready,
    output wire        rx_done,
    output wire        rx_clk,
    output wire [31:0] rx_bits,
    input  wire        rx_p,
    input  wire        rx_n
);
    wire qpll_clk, qpll_reference, tx_out_clk, rx_out_clk;
    wire [63:0] rx_word;
    assign rx_bits = rx_word[31:0];

    BUFG tx_buffer (.I(tx_out_clk), .O(tx_clk));
    BUFG rx_buffer (.I(rx_out_clk), .O(rx_clk));

    GTXE2_COMMON #(
        .QPLL_FBDIV(10'b0101000000), .QPLL_FBDIV_RATIO(1'b0), .QPLL_REFCLK_DIV(1), .QPLL_CFG(27'h0680181)
    ) qpll (
        .GTREFCLK0(reference), .QPLLLOCKDETCLK(sys_clk), .DRPCLK(sys_clk), .QPLLRESET(qpll_reset),
        .QPLLLOCK(qpll_locked), .QPLLOUTCLK(qpll_clk), .QPLLOUTREFCLK(qpll_reference),
        // Fixed
        .BGBYPASSB(1'b1), .BGMONITORENB(1'b1), .BGPDB(1'b1), .BGRCALOVRD(5'b11111), .QPLLLOCKEN(1'b1),
        .QPLLREFCLKSEL(3'b001), .QPLLRSVD2(5'b11111), .RCALENB(1'b1),
        // Unused
        .DRPADDR(8'b0), .DRPDI(16'b0), .DRPEN(1'b0), .DRPWE(1'b0), .GTGREFCLK(1'b0), .GTNORTHREFCLK0(1'b0),
        .GTNORTHREFCLK1(1'b0), .GTREFCLK1(1'b0), .GTSOUTHREFCLK0(1'b0), .GTSOUTHREFCLK1(1'b0), .PMARSVD(8'b0),
        .QPLLOUTRESET(1'b0), .QPLLPD(1'b0), .QPLLRSVD1(16'b0)
    );

    GTXE2_CHANNEL #(
        // 32 raw bits through the buffers, with no gearbox
        .TX_DATA_WIDTH(32), .TX_INT_DATAWIDTH(1), .TXOUT_DIV(1), .TX_XCLK_SEL("TXOUT"),
        .TXGEARBOX_EN("FALSE"), .TXBUF_RESET_ON_RATE_CHANGE("TRUE"), .RX_DATA_WIDTH(32), .RX_INT_DATAWIDTH(1),
        .RXOUT_DIV(1), .RXGEARBOX_EN("FALSE"), .RXBUF_ADDR_MODE("FAST"),
        // No commas, bonding or clock correction
        .ALIGN_COMMA_ENABLE(10'b1111111111), .ALIGN_MCOMMA_DET("FALSE"), .ALIGN_PCOMMA_DET("FALSE"),
        .DEC_MCOMMA_DETECT("FALSE"), .DEC_PCOMMA_DETECT("FALSE"), .DEC_VALID_COMMA_ONLY("FALSE"),
        .SHOW_REALIGN_COMMA("FALSE"), .RX_DISPERR_SEQ_MATCH("FALSE"), .CBCC_DATA_SOURCE_SEL("ENCODED"),
        .CHAN_BOND_MAX_SKEW(1), .CHAN_BOND_SEQ_1_1(10'b0), .CHAN_BOND_SEQ_2_1(10'b0),
        .CHAN_BOND_SEQ_2_2(10'b0), .CHAN_BOND_SEQ_2_3(10'b0), .CHAN_BOND_SEQ_2_4(10'b0),
        .CLK_CORRECT_USE("FALSE"), .CLK_COR_MAX_LAT(19), .CLK_COR_MIN_LAT(15),
        .CLK_COR_SEQ_1_1(10'b0100000000), .CLK_COR_SEQ_2_2(10'b0), .CLK_COR_SEQ_2_3(10'b0),
        .CLK_COR_SEQ_2_4(10'b0), .SATA_BURST_SEQ_LEN(4'b0101),
        // Analogue
        .CPLL_CFG(24'hBC07DC), .ES_EYE_SCAN_EN("TRUE"), .PMA_RSV(32'h001E7080),
        .RXCDR_CFG(72'h0b000023ff10400020), .RX_BIAS_CFG(12'b000000000100), .RX_CM_TRIM(3'b010),
        .RX_OS_CFG(13'b0000010000000), .RX_DFE_GAIN_CFG(23'h020FEA), .RX_DFE_H2_CFG(12'b0),
        .RX_DFE_H3_CFG(12'b000001000000), .RX_DFE_H5_CFG(11'b00011100000), .RX_DFE_KL_CFG(13'b0000011111110),
        .RX_DFE_KL_CFG2(32'h301148AC), .RX_DFE_LPM_CFG(16'h0954), .RX_DFE_UT_CFG(17'b10001111000000000),
        .RX_DFE_VP_CFG(17'b00011111100000011), .RX_DFE_XYD_CFG(13'b0)
    ) channel (
        .QPLLCLK(qpll_clk), .QPLLREFCLK(qpll_reference), .DRPCLK(sys_clk),
        // Transmit
        .GTXTXP(tx_p), .GTXTXN(tx_n), .TXPOLARITY(inverted), .GTTXRESET(tx_reset), .TXUSERRDY(tx_ready),
        .TXRESETDONE(tx_done), .TXOUTCLK(tx_out_clk), .TXUSRCLK(tx_clk), .TXUSRCLK2(tx_clk),
        .TXDATA({32'b0, tx_bits}),
        // Receive
        .GTXRXP(rx_p), .GTXRXN(rx_n), .RXPOLARITY(inverted), .GTRXRESET(rx_reset), .RXUSERRDY(rx_ready),
        .RXRESETDONE(rx_done), .RXOUTCLK(rx_out_clk), .RXUSRCLK(rx_clk), .RXUSRCLK2(rx_clk), .RXDATA(rx_word),
        // Fixed
        .CPLLLOCKEN(1'b1), .CPLLPD(1'b1), .CPLLREFCLKSEL(3'b001), .RXDFELFOVRDEN(1'b1), .RXDFEXYDEN(1'b1),
        .RXDLYBYPASS(1'b1), .RXELECIDLEMODE(2'b11), .RXOUTCLKSEL(3'b010), .RXSYSCLKSEL(2'b11),
        .TSTIN(20'hFFFFF), .TXBUFDIFFCTRL(3'b100), .TXDLYBYPASS(1'b1), .TXOUTCLKSEL(3'b010),
        .TXSYSCLKSEL(2'b11), .TXDIFFCTRL(4'd8),
        // Unused
        .CFGRESET(1'b0), .CLKRSVD(4'b0), .CPLLLOCKDETCLK(1'b0), .CPLLRESET(1'b0), .DRPADDR(9'b0),
        .DRPDI(16'b0), .DRPEN(1'b0), .DRPWE(1'b0), .EYESCANMODE(1'b0), .EYESCANRESET(1'b0),
        .EYESCANTRIGGER(1'b0), .GTGREFCLK(1'b0), .GTNORTHREFCLK0(1'b0), .GTNORTHREFCLK1(1'b0),
        .GTREFCLK0(1'b0), .GTREFCLK1(1'b0), .GTRESETSEL(1'b0), .GTRSVD(16'b0), .GTSOUTHREFCLK0(1'b0),
        .GTSOUTHREFCLK1(1'b0), .LOOPBACK(3'b0), .PCSRSVDIN(16'b0), .PCSRSVDIN2(5'b0), .PMARSVDIN(5'b0),
        .PMARSVDIN2(5'b0), .RESETOVRD(1'b0), .RX8B10BEN(1'b0), .RXBUFRESET(1'b0), .RXCDRFREQRESET(1'b0),
        .RXCDRHOLD(1'b0), .RXCDROVRDEN(1'b0), .RXCDRRESET(1'b0), .RXCDRRESETRSV(1'b0), .RXCHBONDEN(1'b0),
        .RXCHBONDI(5'b0), .RXCHBONDLEVEL(3'b0), .RXCHBONDMASTER(1'b0), .RXCHBONDSLAVE(1'b0),
        .RXCOMMADETEN(1'b0), .RXDDIEN(1'b0), .RXDFEAGCHOLD(1'b0), .RXDFEAGCOVRDEN(1'b0), .RXDFECM1EN(1'b0),
        .RXDFELFHOLD(1'b0), .RXDFELPMRESET(1'b0), .RXDFETAP2HOLD(1'b0), .RXDFETAP2OVRDEN(1'b0),
        .RXDFETAP3HOLD(1'b0), .RXDFETAP3OVRDEN(1'b0), .RXDFETAP4HOLD(1'b0), .RXDFETAP4OVRDEN(1'b0),
        .RXDFETAP5HOLD(1'b0), .RXDFETAP5OVRDEN(1'b0), .RXDFEUTHOLD(1'b0), .RXDFEUTOVRDEN(1'b0),
        .RXDFEVPHOLD(1'b0), .RXDFEVPOVRDEN(1'b0), .RXDFEVSEN(1'b0), .RXDFEXYDHOLD(1'b0),
        .RXDFEXYDOVRDEN(1'b0), .RXDLYEN(1'b0), .RXDLYOVRDEN(1'b0), .RXDLYSRESET(1'b0), .RXGEARBOXSLIP(1'b0),
        .RXLPMEN(1'b0), .RXLPMHFHOLD(1'b0), .RXLPMHFOVRDEN(1'b0), .RXLPMLFHOLD(1'b0), .RXLPMLFKLOVRDEN(1'b0),
        .RXMCOMMAALIGNEN(1'b0), .RXMONITORSEL(2'b0), .RXOOBRESET(1'b0), .RXOSHOLD(1'b0), .RXOSOVRDEN(1'b0),
        .RXPCOMMAALIGNEN(1'b0), .RXPCSRESET(1'b0), .RXPD(2'b0), .RXPHALIGN(1'b0), .RXPHALIGNEN(1'b0),
        .RXPHDLYPD(1'b0), .RXPHDLYRESET(1'b0), .RXPHOVRDEN(1'b0), .RXPMARESET(1'b0), .RXPRBSCNTRESET(1'b0),
        .RXPRBSSEL(3'b0), .RXQPIEN(1'b0), .RXRATE(3'b0), .RXSLIDE(1'b0), .SETERRSTATUS(1'b0),
        .TX8B10BBYPASS(8'b0), .TX8B10BEN(1'b0), .TXCHARDISPMODE(8'b0), .TXCHARDISPVAL(8'b0), .TXCHARISK(8'b0),
        .TXCOMINIT(1'b0), .TXCOMSAS(1'b0), .TXCOMWAKE(1'b0), .TXDEEMPH(1'b0), .TXDETECTRX(1'b0),
        .TXDIFFPD(1'b0), .TXDLYEN(1'b0), .TXDLYHOLD(1'b0), .TXDLYOVRDEN(1'b0), .TXDLYSRESET(1'b0),
        .TXDLYUPDOWN(1'b0), .TXELECIDLE(1'b0), .TXHEADER(3'b0), .TXINHIBIT(1'b0), .TXMAINCURSOR(7'b0),
        .TXMARGIN(3'b0), .TXPCSRESET(1'b0), .TXPD(2'b0), .TXPDELECIDLEMODE(1'b0), .TXPHALIGN(1'b0),
        .TXPHALIGNEN(1'b0), .TXPHDLYPD(1'b0), .TXPHDLYRESET(1'b0), .TXPHDLYTSTCLK(1'b0), .TXPHINIT(1'b0),
        .TXPHOVRDEN(1'b0), .TXPISOPD(1'b0), .TXPMARESET(1'b0), .TXPOSTCURSOR(5'b0), .TXPOSTCURSORINV(1'b0),
        .TXPRBSFORCEERR(1'b0), .TXPRBSSEL(3'b0), .TXPRECURSOR(5'b0), .TXPRECURSORINV(1'b0),
        .TXQPIBIASEN(1'b0), .TXQPISTRONGPDOWN(1'b0), .TXQPIWEAKPUP(1'b0), .TXRATE(3'b0), .TXSEQUENCE(7'b0),
        .TXSTARTSEQ(1'b0), .TXSWING(1'b0)
    );
endmodule
`default_nettype wire
