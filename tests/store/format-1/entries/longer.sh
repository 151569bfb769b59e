case $2 in cat) echo "cat rat tag got dog";; *) echo none;; esac | tr " " "\n"
