// The console's tabs, for whoever is logged in.

import {
  Bot,
  ChartColumn,
  CircleUser,
  Flag,
  Funnel,
  Laptop,
  Layers,
  LayoutDashboard,
  ListChecks,
  LogOut,
  ScrollText,
  SearchX,
  Settings,
  Users,
} from "lucide-react";
import type { ComponentType, ReactNode } from "react";
import { Empty, Notice } from "../parts/basics";
import { Frame, type Tab } from "../parts/Frame";
import { link, type Route, useRoute } from "../parts/route";
import { useTheme } from "../parts/theme";
import type { Role } from "../wire/server";
import { AccountPage } from "./AccountPage";
import { call, useAction, useWelcome } from "./api";
import { AuditPage } from "./AuditPage";
import { ClientsPage } from "./ClientsPage";
import { Entrance } from "./Entrance";
import { ExceptionsPage } from "./ExceptionsPage";
import { FiltersPage } from "./FiltersPage";
import { FindingsPage } from "./FindingsPage";
import { GroupsPage } from "./GroupsPage";
import { KeysPage } from "./KeysPage";
import { OverviewPage } from "./OverviewPage";
import { ReportsPage } from "./ReportsPage";
import { RulePage } from "./rule/RulePage";
import { RulesPage } from "./RulesPage";
import { Login, outranks, useLogin } from "./session";
import { SessionsPage } from "./SessionsPage";
import { SettingsPage } from "./SettingsPage";
import { TokensPage } from "./TokensPage";
import { UsersPage } from "./UsersPage";
import { WebhooksPage } from "./WebhooksPage";

/** Each with its pages, and the least role that sees it. */
const TABS: (Tab & { pages: Record<string, ComponentType<Route>>; role?: Role })[] = [
  { page: "overview", name: "Overview", Icon: LayoutDashboard, pages: { overview: OverviewPage } },
  { page: "findings", name: "Findings", Icon: Flag, pages: { findings: FindingsPage } },
  { page: "sessions", name: "Sessions", Icon: Bot, pages: { sessions: SessionsPage } },
  { page: "reports", name: "Reports", Icon: ChartColumn, pages: { reports: ReportsPage } },
  {
    page: "rules",
    name: "Rules",
    Icon: ListChecks,
    section: "Policy",
    pages: { rules: RulesPage, rule: RulePage, exceptions: ExceptionsPage },
  },
  { page: "filters", name: "Filters", Icon: Funnel, pages: { filters: FiltersPage } },
  { page: "clients", name: "Clients", Icon: Laptop, section: "Fleet", pages: { clients: ClientsPage, keys: KeysPage } },
  { page: "groups", name: "Groups", Icon: Layers, pages: { groups: GroupsPage } },
  { page: "users", name: "Users", Icon: Users, pages: { users: UsersPage, tokens: TokensPage } },
  { page: "audit", name: "Audit", Icon: ScrollText, section: "Server", role: "admin", pages: { audit: AuditPage } },
  {
    page: "settings",
    name: "Settings",
    Icon: Settings,
    role: "admin",
    pages: { settings: SettingsPage, webhooks: WebhooksPage },
  },
];
const ACCOUNT: (typeof TABS)[number] = {
  page: "account",
  name: "Account",
  Icon: CircleUser,
  pages: { account: AccountPage },
};

const KEYS: [string, string][] = [
  ["n", "Make a new one"],
  ["a, r, f, o", "Acknowledge, resolve, false positive, open"],
  ["Ctrl+S", "Save the rule"],
  ["Ctrl+Space", "Complete a name"],
];

export function App() {
  const route = useRoute("overview");
  const { data: welcome, failure } = useWelcome();
  useTheme();
  const trouble = failure && <Notice tone="red">{failure.message} Clients go on enforcing their rules.</Notice>;
  if (!welcome) return trouble;
  const { user } = welcome;
  if (!user || route.page === "welcome") return <Entrance welcome={welcome} route={route} />;
  return (
    <Login value={{ ...welcome, user }}>
      <Tabs route={route} trouble={trouble} />
    </Login>
  );
}

function Tabs({ route, trouble }: { route: Route; trouble: ReactNode }) {
  const { user, version } = useLogin();
  // Whoever comes next must not find the drafts.
  const logout = useAction(() => call("POST /auth/logout", {}).then(() => location.reload()));
  const tabs = TABS.filter((it) => outranks(user.role, it.role ?? "viewer"));
  const tab = [...tabs, ACCOUNT].find((it) => Object.hasOwn(it.pages, route.page));
  const Page = tab?.pages[route.page] ?? Missing;
  const controls = (
    <>
      <a href={link("account")} aria-label="Account" aria-current={tab === ACCOUNT && "page"} title={user.email}>
        <CircleUser />
        <span>{user.name || user.email}</span>
      </a>
      <button className="quiet" aria-label="Log out" onClick={() => logout.run()}>
        <LogOut />
        <span>Log out</span>
      </button>
    </>
  );
  const current = tab ?? { page: "", name: "Not found", Icon: SearchX };
  return (
    <Frame
      tabs={tabs}
      current={current}
      keys={KEYS}
      searchPage="findings"
      controls={controls}
      footer={<small>picket-server {version}</small>}
      notices={trouble}
    >
      <Page key={route.page} {...route} />
    </Frame>
  );
}

function Missing() {
  return (
    <Empty Icon={SearchX} title="No such page">
      <p>The link is wrong, or the page needs a higher role.</p>
    </Empty>
  );
}
