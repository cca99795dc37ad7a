# shellcheck shell=bash
@setSeparator@
condor_status -constraint 'DynamicSlot =!= true' @printSlots@ || exit
condor_userprio -allusers -af Name Priority WeightedResourcesUsed 2>/dev/null | sed 's/^/priority /'
