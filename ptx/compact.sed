# Every program that uses package ops carries its PTX, of which this removes a third: comments, spaces and long names.
s|//.*||
s/[[:space:]]+/ /g
s/^ | $//g
s/([,;]) /\1/g
s/\$L__BB[0-9]+_/$L/g
s/[a-z0-9_]+_param_0/args/g
s/%rd/%d/g
s/%([rdp][0-9<])/\1/g
# The loads and stores of word.cuh share one predicate, in place of a scope for each.
s/^\{\.reg \.pred p;(.*)\}$/\1/
s/^\.reg \.pred p<.*/& .reg .pred p;/
/^$/d
