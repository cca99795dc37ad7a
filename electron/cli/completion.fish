function __jobdeck_choices
    set -l typed (commandline -ct)
    set -l choices (jobdeck complete -- (commandline -opc)[2..] "$typed" 2>/dev/null)
    string join \n -- $choices
    set -q choices[1]; or __fish_complete_path "$typed"
end
complete -c jobdeck -f -a '(__jobdeck_choices)'
