case $2 in cat) echo "cat cot cog dog";; *) echo none;; esac | tr " " "\n"
