# Every program that uses package ops carries its PTX, of which this removes a fifth: comments, spaces and long names.
s|//.*||
s/[[:space:]]+/ /g
s/^ | $//g
s/([,;]) /\1/g
s/\$L__BB[0-9]+_/$L/g
s/[a-z0-9_]+_param_0/args/g
s/%rd/%d/g
/^$/d
