# Stands in for vivado and xtclsh: runs a script, and records each tool command in calls.tsv.
# It knows no more of the real tools than we do. FAULT in the environment names what should go wrong.
set fault $env(FAULT)
set calls [open calls.tsv a]
fconfigure $calls -buffering line

proc record {args} { puts $::calls [join $args \t] }
proc touch {path {text ""}} { set file [open $path w]; puts $file $text; close $file }
proc stub {name {body ""}} { proc $name {args} "record $name {*}\$args\n$body" }

foreach name {
    connect_hw_server create_clock create_ip create_project current_design current_fileset current_project
    get_cells get_clocks get_files get_ips get_pins get_ports launch_runs open_hw_manager open_hw_target
    open_project open_run program_hw_devices read_verilog report_timing_summary report_utilization
    set_false_path set_max_delay set_property wait_on_run xfile
} { stub $name }

stub get_runs { lindex $args 0 }
stub get_timing_paths { lindex $args 0 }
stub get_hw_devices { list xc7k325t xcu250 arm_dap }
stub read_xdc { uplevel #0 [list source [lindex $args 0 0]] }
stub write_bitstream { touch [lindex $args end] }
stub check_timing { return "There are [expr {$::fault eq {no_clock} ? 12 : 0}] register/latch pins with no clock." }
stub get_property {
    set object [lindex $args end]
    switch [lindex $args end-1] {
        PROGRESS { expr {$::fault eq $object ? "50%" : "100%"} }
        SLACK { expr {$::fault eq "no_paths" ? "" : "-$::fault" eq $object ? -0.001 : 0.0} }
        STATS.TPWS { expr {$::fault eq "pulse_width" ? -0.2 : 0.0} }
        PERIOD { return 6.4 }
        PART { return $object }
    }
}

stub project { if {[lindex $args 0] eq "new"} { touch [lindex $args 1] } }
stub process {
    set step [lindex $args 1]
    if {$step eq $::fault} { return false }
    if {$step eq "Place & Route" && $::fault ne "no_report"} {
        touch $::top.par [expr {$::fault eq "setup" ? "1 constraint not met." : "All constraints were met."}]
    }
    if {$step eq "Generate Programming File"} { touch $::top.bit }
    return true
}

source [lindex $argv end]
