# The GTY transceiver, from Vivado's wizard, which needs no licence. board.yaml names the settings' source.
create_ip -vendor xilinx.com -library ip -name gtwizard_ultrascale -module_name gty_wizard

# A preset overwrites the other settings, so it goes first and alone.
set_property CONFIG.preset GTY-10GBASE-R [get_ips gty_wizard]

set settings {CONFIG.FREERUN_FREQUENCY 100 CONFIG.DISABLE_LOC_XDC 1}
foreach side {TX RX} {
    foreach {key value} {
        LINE_RATE 10.3125 REFCLK_FREQUENCY 156.25 QPLL_FRACN_NUMERATOR 0 USER_DATA_WIDTH 64 INT_DATA_WIDTH 64
    } {
        lappend settings CONFIG.${side}_$key $value
    }
}
foreach helper {COMMON RESET_CONTROLLER TX_USER_CLOCKING RX_USER_CLOCKING USER_DATA_WIDTH_SIZING} {
    lappend settings CONFIG.LOCATE_$helper CORE
}
set_property -dict $settings [get_ips gty_wizard]
