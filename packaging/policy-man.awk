# Turns docs/policy.md into pkgwicket-policy(5), so that the two cannot differ. It knows the Markdown that page uses.

function plain(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    return "\\&" text
}

function styled(text) {
    text = plain(text)
    gsub(/\]\([^)]*\)/, "\001", text)
    while (match(text, /\[[^[]*\001/))
        text = substr(text, 1, RSTART - 1) substr(text, RSTART + 1, RLENGTH - 2) substr(text, RSTART + RLENGTH)
    while (sub(/`/, "\\fB", text))
        sub(/`/, "\\fR", text)
    return text
}

/^```/ { print (code = !code) ? ".EX" : ".EE"; next }
code { print plain($0); next }
/^# / {
    print ".TH pkgwicket-policy 5 \"\" \"pkgwicket " version "\""
    print ".SH NAME\npkgwicket-policy \\- what the install gate lets through\n.SH DESCRIPTION"
    next
}
/^## / { print ".SH " toupper(substr($0, 4)); fresh = 0; next }
/^$/ { fresh = heading = 1; next }
/^\|-/ { next }
/^\| / {
    count = split(substr($0, 3, length($0) - 4), cells, / \| /)
    if (!heading)
        print ".TP\n" styled(cells[1] (count == 3 && cells[2] != "" ? " (default: " cells[2] ")" : "")) "\n" styled(cells[count])
    heading = 0
    next
}
/^- / { print ".IP \\(bu 2\n" styled(substr($0, 3)); fresh = 0; next }
{ sub(/^ +/, ""); print (fresh ? ".PP\n" : "") styled($0); fresh = 0 }
END { print ".SH SEE ALSO\n.BR pkgwicket (1)" }
